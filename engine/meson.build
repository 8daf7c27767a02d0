engine_deps = [
  glib_dep,
  math_dep,
  sockets_dep,
  dependency('threads'),
  dependency('libuv', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('luajit', include_type: 'system'),
]

engine_sources = []
subdir('platform')
subdir('base')
subdir('types')
subdir('keyspace')
subdir('protocol')
subdir('commands')
subdir('server')
subdir('net')
subdir('persist')
subdir('replication')
subdir('script')

engine_includes = include_directories('.', 'include')
engine_library = static_library('keyglass-engine', engine_sources,
  include_directories: engine_includes,
  dependencies: engine_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
)

install_headers('include/keyglass-engine.h')
import('pkgconfig').generate(engine_library,
  name: 'Keyglass engine',
  filebase: 'keyglass-engine',
  description: 'A Redis-compatible server that runs inside a C program',
  # The library is static, so its users link these too.
  requires: ['glib-2.0', 'libuv', 'libxxhash', 'luajit'] + (platform == 'linux' ? ['liblzf'] : []),
  libraries: {'linux': [], 'macos': ['-llzf'], 'windows': ['-llzf', '-lws2_32']}[platform],
)

engine_dep = declare_dependency(
  link_with: engine_library,
  include_directories: 'include',
  dependencies: glib_dep,
)

# For the engine's own tests and benchmarks.
engine_private_dep = declare_dependency(
  link_with: engine_library,
  include_directories: engine_includes,
  dependencies: engine_deps,
)
