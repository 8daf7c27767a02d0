app_tests += {'jobs': files('test-jobs.c'), 'round-trips': files('test-round-trips.c')}
