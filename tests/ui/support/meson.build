ui_support_dep = declare_dependency(
  link_with: static_library('test-ui-support',
    'test-ui-display.c',
    'test-ui-widgets.c',
    'test-window.c',
    dependencies: [
      ui_dep.partial_dependency(compile_args: true, includes: true),
      app_support_dep,
      dependency('gtk4-x11', include_type: 'system'),
    ],
  ),
  include_directories: '.',
  dependencies: [ui_dep, app_support_dep],
)
