app_tests += {'key-layout': files('test-key-layout.c')}
