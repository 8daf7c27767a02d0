app_tests += {'routing': files('test-single.c')}
