app_tests += {'profiles': files('test-import.c', 'test-profiles.c', 'test-store.c')}

if platform != 'linux'
  app_tests += {'vault': files('test-vault.c')}
endif
