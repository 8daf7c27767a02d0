ui_tests += {'watch': files(
  'test-console.c',
  'test-feeds.c',
  'test-on-cluster.c',
  'test-reports.c',
  'test-watch.c',
)}
