foreach name : ['bits', 'geo', 'hash', 'hll', 'list', 'number', 'order', 'set', 'zset']
  test('type-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: engine_private_dep),
    env: test_env,
    protocol: 'tap',
    suite: 'engine',
    timeout: 120,
  )
endforeach
