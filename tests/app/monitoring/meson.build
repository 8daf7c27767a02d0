app_tests += {'monitoring': files(
  'test-doctor.c',
  'test-monitoring.c',
)}
