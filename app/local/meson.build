local_deps = [gio_dep, profiles_dep, connection_dep]

local_dep = declare_dependency(
  link_with: static_library('keyglass-local',
    'kg-engine-error.c',
    'kg-instance-admin.c',
    'kg-instance-settings.c',
    'kg-instance-store.c',
    'kg-instance.c',
    'kg-launch.c',
    dependencies: [local_deps, routing_dep, engine_dep],
  ),
  include_directories: '.',
  dependencies: local_deps,
)
