engine_sources += files(
  'dial.c',
  'link.c',
  'listeners.c',
  'socket.c',
)
