profiles_deps = [gio_dep]

profiles_dep = declare_dependency(
  link_with: static_library('keyglass-profiles',
    'kg-profile.c',
    'kg-profile-url.c',
    dependencies: profiles_deps,
  ),
  include_directories: '.',
  dependencies: gio_dep,
)
