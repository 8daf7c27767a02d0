app_tests += {'values': files(
  'test-edits.c',
  'test-random.c',
  'test-reading.c',
  'test-typing.c',
  'test-values.c',
)}
