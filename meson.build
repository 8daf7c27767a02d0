project('keyglass', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  subproject_dir: 'resources/packaging/windows/subprojects',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'b_ndebug=false'],
)

cc = meson.get_compiler('c')
is_windows = host_machine.system() == 'windows'
is_macos = host_machine.system() == 'darwin'
platform = {'windows': 'windows', 'darwin': 'macos'}.get(host_machine.system(), 'linux')
app_id = 'app.keyglass.Keyglass'

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wno-cast-function-type',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-fno-strict-aliasing',
  ),
  '-D_GNU_SOURCE',
  '-DKEYGLASS_VERSION="@0@"'.format(meson.project_version()),
  '-DKEYGLASS_APP_ID="@0@"'.format(app_id),
  '-DGETTEXT_PACKAGE="keyglass"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  language: 'c',
)

if is_windows
  add_project_arguments(
    '-D_WIN32_WINNT=0x0A00',
    '-DWIN32_LEAN_AND_MEAN',
    # Microsoft's printf knows no 80-bit long double.
    '-D__USE_MINGW_ANSI_STDIO=1',
    # GCC spills wide vectors to a stack that it has not aligned for them.
    cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move'),
    language: 'c',
  )
  # Every thread gets this much, as on Linux.
  add_project_link_arguments('-Wl,--stack,8388608', language: 'c')
endif

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
math_dep = cc.find_library('m', required: false)
sockets_dep = is_windows ? cc.find_library('ws2_32') : []

subdir('engine')

server_resources = []
window_resources = []
if is_windows
  subdir('resources/packaging/windows')
endif

keyglass_server = executable('keyglass-server',
  'engine/daemon/main.c', 'engine/daemon/process.c', server_resources,
  dependencies: [engine_dep, dependency('libuv', include_type: 'system')],
  install: true,
)

install_man('resources/data/keyglass-server.1')
install_data('README.md', 'LICENSE', install_dir: get_option('datadir') / 'doc/keyglass')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/keyglass')

if get_option('manager')
  gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
  subdir('app')
  subdir('resources')
  subdir('ui')

  keyglass = executable('keyglass', 'ui/main.c', window_resources,
    c_args: '-DKEYGLASS_LOCALE_DIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
    dependencies: ui_dep,
    link_depends: catalogues,
    win_subsystem: 'windows',
    install: true,
  )
endif

if get_option('tests')
  subdir('tests')
endif
