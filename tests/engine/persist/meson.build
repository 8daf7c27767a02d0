persist_support_dep = declare_dependency(
  link_with: static_library('test-persist', 'server-process.c', 'simulated-disk.c', 'traffic.c',
    c_args: '-DENGINE_PATH="@0@"'.format(keyglass_server.full_path().replace('\\', '/')),
    dependencies: engine_test_dep,
  ),
  include_directories: '.',
  dependencies: engine_test_dep,
)

foreach name : [
  'commands',
  'encodings',
  'exchange',
  'faults',
  'folder',
  'kill',
  'long-strings',
  'replication',
  'snapshot',
]
  test('persist-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: persist_support_dep),
    depends: keyglass_server,
    env: test_env,
    protocol: 'tap',
    suite: name in ['exchange', 'long-strings', 'replication', 'snapshot'] ? ['engine', 'redis'] : 'engine',
    timeout: 300,
  )
endforeach

if host_machine.system() == 'linux'
  small_container = shared_module('small-container', 'small-container.c',
    dependencies: engine_test_dep.partial_dependency(compile_args: true, includes: true),
  )
  test_caps = executable('test-caps', 'test-caps.c',
    c_args: [
      '-DENGINE_PATH="@0@"'.format(keyglass_server.full_path()),
      '-DCONTAINER_PATH="@0@"'.format(small_container.full_path()),
    ],
    dependencies: persist_support_dep,
  )

  # Sanitizers map more than any cap on address space allows.
  if get_option('b_sanitize') == 'none'
    test('persist-caps', test_caps,
      depends: [keyglass_server, small_container],
      env: test_env, protocol: 'tap', suite: 'engine', timeout: 300,
    )
  endif
endif
