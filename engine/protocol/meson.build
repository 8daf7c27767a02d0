engine_sources += files(
  'reply.c',
  'request.c',
)
