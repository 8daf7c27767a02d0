foreach name : ['acl', 'base', 'config', 'eviction', 'expiry', 'memory', 'messages', 'protocol', 'rehearsal', 'sockets', 'transactions']
  test('core-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: engine_test_dep),
    env: test_env,
    protocol: 'tap',
    suite: 'engine',
    timeout: 300,
  )
endforeach
