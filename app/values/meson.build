values_sources = files(
  'kg-bitmap.c',
  'kg-bytes.c',
  'kg-edit-run.c',
  'kg-edit-script.c',
  'kg-edit.c',
  'kg-element.c',
  'kg-elements.c',
  'kg-geo.c',
  'kg-history.c',
  'kg-key-commands.c',
  'kg-key.c',
  'kg-pager.c',
  'kg-place-copies.c',
  'kg-place-item.c',
  'kg-place-whole.c',
  'kg-place.c',
  'kg-range.c',
  'kg-role.c',
  'kg-snapshot.c',
  'kg-step.c',
  'kg-string.c',
  'kg-type.c',
  'kg-units.c',
)
values_deps = [codecs_dep, routing_dep, keys_dep, math_dep]

values_dep = declare_dependency(
  link_with: static_library('keyglass-values', values_sources, dependencies: values_deps),
  include_directories: '.',
  dependencies: values_deps,
)
