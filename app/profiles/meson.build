if is_windows
  vault_dep = cc.find_library('advapi32')
elif is_macos
  vault_dep = dependency('appleframeworks', modules: ['CoreFoundation', 'Security'])
else
  vault_dep = dependency('libsecret-1', include_type: 'system')
endif

profiles_dep = declare_dependency(
  link_with: static_library('keyglass-profiles',
    'kg-document.c',
    'kg-import-managers.c',
    'kg-import-spring.c',
    'kg-import.c',
    'kg-keyring.c',
    'kg-private-file.c',
    'kg-profile-json.c',
    'kg-profile-options.c',
    'kg-profile-store.c',
    'kg-profile-url.c',
    'kg-profile.c',
    'kg-properties.c',
    'kg-vault-@0@.c'.format(platform),
    dependencies: [
      gio_dep,
      math_dep,
      vault_dep,
      dependency('libarchive', include_type: 'system'),
      dependency('json-glib-1.0', include_type: 'system'),
      dependency('yaml-0.1', include_type: 'system'),
    ],
  ),
  include_directories: '.',
  dependencies: gio_dep,
)
