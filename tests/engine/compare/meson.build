test('compare',
  executable('test-compare', 'replies.c', 'test-compare.c', dependencies: engine_test_dep),
  env: test_env,
  protocol: 'tap',
  suite: ['engine', 'redis'],
  timeout: 300,
)
