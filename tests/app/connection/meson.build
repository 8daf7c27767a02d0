app_tests += {
  'client-protocol': files('test-protocol.c'),
  'ssh': files('test-ssh.c'),
  'transports': files('test-transports.c'),
}
