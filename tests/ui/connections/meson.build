ui_tests += {'connections': files(
  'test-connections.c',
  'test-keyring.c',
  'test-routes.c',
  'test-transfer.c',
)}
