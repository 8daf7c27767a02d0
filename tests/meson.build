test_env = {
  'G_DEBUG': 'gc-friendly,fatal-warnings',
  'G_SLICE': 'always-malloc',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'GSETTINGS_BACKEND': 'memory',
  'LANGUAGE': 'en',
  'LC_ALL': 'C.UTF-8',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

# Programs in the suite `redis` need a real one, which MSYS2 lacks. Those in `linux` need more that
# only Linux has, such as an sshd with made-up accounts.
if platform != 'linux'
  add_test_setup(platform, is_default: true, exclude_suites: is_windows ? ['linux', 'redis'] : ['linux'])
endif

subdir('support')
subdir('engine')

if get_option('manager')
  subdir('app')

  # A wrong format directive in a translation would crash the window.
  if platform == 'linux'
    test('translation', find_program('../resources/po/update'), args: '--check', timeout: 120)
  endif
endif

# The window's tests bring an X server and a session bus, and the install's reads desktop files.
if get_option('manager') and platform == 'linux'
  subdir('ui')

  sanitizers = get_option('b_sanitize')
  test('install', find_program('test-install'),
    args: [meson.project_build_root(), get_option('prefix'), cc.cmd_array(),
           sanitizers == 'none' ? [] : '-fsanitize=' + sanitizers],
    depends: [keyglass, keyglass_server], env: test_env, timeout: 300,
  )
endif

subdir('bench')
subdir('fuzz')
