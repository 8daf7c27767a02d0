monitoring_deps = [codecs_dep, profiles_dep, connection_dep, routing_dep, keys_dep, math_dep]

monitoring_dep = declare_dependency(
  link_with: static_library('keyglass-monitoring', files(
  'kg-acl-user.c',
  'kg-census-walk.c',
  'kg-census.c',
  'kg-command-history.c',
  'kg-completion.c',
  'kg-feed.c',
  'kg-info.c',
  'kg-pushed.c',
  'kg-reply-text.c',
  'kg-script.c',
  'kg-sent-log.c',
  'kg-traffic.c',
), dependencies: [monitoring_deps, engine_dep]),
  include_directories: '.',
  dependencies: monitoring_deps,
)
