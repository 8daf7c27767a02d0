ui_tests += {'window': files(
  'test-browsing.c',
  'test-bulk.c',
  'test-instances.c',
  'test-keyboard.c',
  'test-main.c',
  'test-preferences.c',
  'test-privacy.c',
  'test-program.c',
  'test-restoring.c',
  'test-safety.c',
)}
