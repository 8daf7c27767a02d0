engine_sources += files(
  'arguments.c',
  'command.c',
  'scan.c',
)
