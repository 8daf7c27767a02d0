engine_test_dep = declare_dependency(
  link_with: static_library('test-engine', 'test-engine.c',
    dependencies: [engine_private_dep, support_dep],
  ),
  include_directories: '.',
  dependencies: [engine_private_dep, support_dep],
)

subdir('script')
subdir('compare')
subdir('types')
subdir('core')
subdir('persist')
