ui_tests += {'watch': files(
  'test-console.c',
  'test-feeds.c',
  'test-reports.c',
  'test-watch.c',
)}
