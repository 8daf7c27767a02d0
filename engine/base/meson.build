engine_sources += files(
  'buffer.c',
  'slice.c',
)
