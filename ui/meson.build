ui_deps = [
  app_dep,
  math_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  dependency('gtksourceview-5', include_type: 'system'),
]

ui_sources = []
subdir('platform')
subdir('widgets')
subdir('connections')
subdir('browser')
subdir('editors')
subdir('editors/value')
subdir('console')
subdir('monitoring')
subdir('shell')

# Linked whole, because nothing names the constructors that register the resources.
ui_dep = declare_dependency(
  link_whole: static_library('keyglass-ui', ui_sources, resource_sources, dependencies: ui_deps),
  include_directories: '.',
  dependencies: ui_deps,
)
