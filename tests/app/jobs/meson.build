app_tests += {'jobs': files('test-jobs.c')}
