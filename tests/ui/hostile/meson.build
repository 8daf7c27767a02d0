ui_tests += {'hostile': files('test-hostile.c')}
