engine_sources += files(
  'link.c',
  'listeners.c',
  'socket.c',
)
