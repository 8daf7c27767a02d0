project('keyglass', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'b_ndebug=false'],
)

cc = meson.get_compiler('c')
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

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
math_dep = cc.find_library('m', required: false)

subdir('engine')

keyglass_server = executable('keyglass-server', 'engine/daemon/main.c',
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

  keyglass = executable('keyglass', 'ui/main.c',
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
