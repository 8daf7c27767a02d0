app_tests += {'hostile': files('test-hostile.c')}
