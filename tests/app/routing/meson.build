app_tests += {
  'cluster': files('test-cluster.c'),
  'sentinel': files('test-sentinel.c'),
  'single-server': files('test-single.c'),
}
