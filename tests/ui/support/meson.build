is_sanitized = get_option('b_sanitize').contains('address')

ui_support_dep = declare_dependency(
  link_whole: static_library('test-ui-support',
    is_sanitized ? 'test-ui-sanitized.c' : 'test-ui-chooser.c',
    'test-opening.c',
    'test-ui-access.c',
    'test-ui-display.c',
    'test-ui-widgets.c',
    'test-window.c',
    dependencies: [
      ui_dep.partial_dependency(compile_args: true, includes: true),
      app_support_dep,
      dependency('gtk4-x11', include_type: 'system'),
    ],
  ),
  link_args: is_sanitized ? '-Wl,--wrap=kg_choose_file_to_open,--wrap=kg_choose_file_to_save' : [],
  include_directories: '.',
  dependencies: [ui_dep, app_support_dep],
)
