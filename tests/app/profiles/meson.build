app_tests += {'profiles': files('test-import.c', 'test-profiles.c', 'test-store.c')}
