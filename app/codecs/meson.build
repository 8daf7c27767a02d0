codecs_sources = files(
  'kg-codec-error.c',
  'kg-escape.c',
  'kg-java-text.c',
  'kg-label.c',
)

codecs_dep = declare_dependency(
  link_with: static_library('keyglass-codecs', codecs_sources, dependencies: gio_dep),
  include_directories: '.',
  dependencies: gio_dep,
)
