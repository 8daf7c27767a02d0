ui_tests += {'connections': files(
  'test-connections.c',
  'test-keyring.c',
  'test-transfer.c',
)}
