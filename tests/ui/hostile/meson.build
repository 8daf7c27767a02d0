ui_tests += {'hostile': files('test-hostile.c', 'test-liar.c', 'test-mangle.c')}
