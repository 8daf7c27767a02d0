app_tests += {'codecs': files(
  'main.c',
  'test-editing.c',
  'test-encodings.c',
  'test-finding.c',
  'test-formats.c',
  'test-formatters.c',
  'test-labels.c',
  'test-laws.c',
  'test-limits.c',
  'test-properties.c',
  'test-samples.c',
  'test-text-page.c',
)}
