support_dep = declare_dependency(
  link_with: static_library('test-support', 'test-grammar.c', 'test-process.c', 'test-redis.c',
    dependencies: [dependency('gio-2.0', include_type: 'system'), is_windows ? cc.find_library('ntdll') : []],
  ),
  include_directories: '.',
  dependencies: dependency('gio-2.0', include_type: 'system'),
)
