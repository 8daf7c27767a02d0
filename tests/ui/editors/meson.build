ui_tests += {'editors': files(
  'test-collections.c',
  'test-keys.c',
  'test-page.c',
  'test-special.c',
  'test-strings.c',
)}
