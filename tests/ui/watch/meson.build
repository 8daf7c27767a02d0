ui_tests += {'watch': files(
  'test-console.c',
  'test-doctor.c',
  'test-every-tool.c',
  'test-feeds.c',
  'test-on-cluster.c',
  'test-reports.c',
  'test-watch.c',
)}
