ui_tests += {'routes': files('test-routes.c')}
