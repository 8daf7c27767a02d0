app_support_dep = declare_dependency(
  link_with: static_library('test-app-support',
    'test-checks.c',
    'test-cluster.c',
    'test-delay.c',
    'test-gateway.c',
    'test-node.c',
    'test-sentinels.c',
    'test-session.c',
    dependencies: [routing_dep, support_dep],
  ),
  include_directories: '.',
  dependencies: [app_dep, support_dep],
)
