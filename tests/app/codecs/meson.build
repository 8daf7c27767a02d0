app_tests += {}
