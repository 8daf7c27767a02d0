# Each folder adds `'program name': files(...)` to app_tests.
app_tests = {}
subdir('support')
subdir('codecs')
subdir('profiles')
subdir('connection')
subdir('routing')
subdir('keys')
subdir('values')
subdir('monitoring')
subdir('jobs')
subdir('hostile')

foreach name, sources : app_tests
  if name in ['cluster', 'sentinel', 'ssh', 'transports']
    suites = ['app', 'linux']
  else
    suites = name in ['codecs', 'key-layout', 'profiles', 'vault'] ? ['app'] : ['app', 'redis']
  endif
  test(name, executable('test-' + name, sources, dependencies: app_support_dep),
    suite: suites, env: test_env, protocol: 'tap', timeout: 300,
  )
endforeach
