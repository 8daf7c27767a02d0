foreach name : [
  'bits',
  'field-expiry',
  'geo',
  'hash',
  'hll',
  'list',
  'number',
  'order',
  'set',
  'waiting',
  'zset',
]
  test('type-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: engine_test_dep),
    env: test_env,
    protocol: 'tap',
    suite: 'engine',
    timeout: 120,
  )
endforeach
