ui_tests += {'editors': files(
  'test-collections.c',
  'test-keys.c',
  'test-modules.c',
  'test-page.c',
  'test-round-trips.c',
  'test-special.c',
  'test-strings.c',
)}

# Redis loads it, and Redis is built without sanitizers.
ui_test_needs += shared_module('module-types', 'module-types.c',
  name_prefix: '', name_suffix: 'so', override_options: ['b_sanitize=none'],
)
