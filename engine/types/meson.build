engine_sources += files(
  'stream-group.c',
  'stream-index.c',
  'stream.c',
  'type.c',
)
