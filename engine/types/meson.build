engine_sources += files(
  'type.c',
)
