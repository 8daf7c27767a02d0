keys_deps = [gio_dep, codecs_dep, profiles_dep, connection_dep, routing_dep]

keys_dep = declare_dependency(
  link_with: static_library('keyglass-keys',
    'kg-bulky.c',
    'kg-key-details.c',
    'kg-key-filter.c',
    'kg-key-index.c',
    'kg-key-layout.c',
    'kg-key-list.c',
    'kg-key-loader.c',
    'kg-key-name.c',
    'kg-key-prefs.c',
    'kg-key-sort.c',
    'kg-key-tree.c',
    dependencies: keys_deps,
  ),
  include_directories: '.',
  dependencies: keys_deps,
)
