# A target is fuzz-NAME.c with its seeds in corpus/NAME. As a test it replays those; with
# -Dfuzzers=true it is a libFuzzer program instead:
#
#   CC=clang meson setup build-fuzz -Dfuzzers=true -Db_sanitize=address,undefined -Db_lundef=false
#   ninja -C build-fuzz tests/fuzz/fuzz-NAME
#   mkdir found && G_DEBUG=fatal-warnings build-fuzz/tests/fuzz/fuzz-NAME -len_control=0 \
#     found tests/fuzz/corpus/NAME
#
# The engine's targets run in cage.h, where no input can reach a host or a file.
cage_dep = declare_dependency(
  link_with: static_library('fuzz-cage', 'cage.c', 'digest.c', dependencies: persist_support_dep),
  dependencies: persist_support_dep,
)

fuzz_targets = {
  'aof': [cage_dep],
  'commands': [cage_dep, declare_dependency(sources: 'composer.c')],
  'config': [engine_test_dep],
  'lua': [cage_dep],
  'rdb': [cage_dep],
  'requests': [cage_dep],
  'restore': [cage_dep],
}

# Its primary is one end of a socket pair.
if host_machine.system() != 'windows'
  fuzz_targets += {'replication': [cage_dep]}
endif

if get_option('manager')
  codec_laws = declare_dependency(
    sources: files('../app/codecs/test-laws.c', '../app/codecs/test-samples.c'),
  )
  fuzz_targets += {
    'codecs': [codecs_dep, codec_laws],
    'key-import': [jobs_dep],
    'profile-import': [profiles_dep],
    'server-replies': [monitoring_dep],
    'text-page': [codecs_dep],
    'typed-text': [codecs_dep, profiles_dep, connection_dep],
  }
endif

foreach name, dependencies : fuzz_targets
  program = 'fuzz-' + name
  if get_option('fuzzers')
    executable(program, program + '.c', dependencies: dependencies, link_args: '-fsanitize=fuzzer')
  else
    test(program, executable(program, program + '.c', 'replay.c', dependencies: dependencies),
      args: meson.current_source_dir() / 'corpus' / name,
      suite: 'fuzz', env: test_env, protocol: 'tap', timeout: 300,
    )
  endif
endforeach
