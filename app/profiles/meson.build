profiles_dep = declare_dependency(
  link_with: static_library('keyglass-profiles',
    'kg-document.c',
    'kg-keyring.c',
    'kg-profile-json.c',
    'kg-profile-options.c',
    'kg-profile-store.c',
    'kg-profile-url.c',
    'kg-profile.c',
    dependencies: [
      gio_dep,
      dependency('json-glib-1.0', include_type: 'system'),
      dependency('libsecret-1', include_type: 'system'),
      dependency('yaml-0.1', include_type: 'system'),
    ],
  ),
  include_directories: '.',
  dependencies: gio_dep,
)
