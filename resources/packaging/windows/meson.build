windows = import('windows')
versions = {
  'VERSION': meson.project_version(),
  'NUMBERS': meson.project_version().replace('.', ','),
}

server_resources = windows.compile_resources(
  configure_file(input: 'program.rc.in', output: 'server.rc',
    configuration: versions + {'TITLE': 'Keyglass server', 'ICON': ''},
  ),
  depend_files: 'program.manifest',
  include_directories: include_directories('.'),
)

if get_option('manager')
  pictures = []
  foreach size : ['16', '24', '32', '48', '256']
    pictures += custom_target(
      input: '../../icons/scalable/apps' / app_id + '.svg',
      output: size + '.png',
      command: [find_program('rsvg-convert'), '-w', size, '-h', size, '-o', '@OUTPUT@', '@INPUT@'],
    )
  endforeach

  window_resources = windows.compile_resources(
    configure_file(input: 'program.rc.in', output: 'window.rc',
      configuration: versions + {'TITLE': 'Keyglass', 'ICON': '1 ICON "keyglass.ico"'},
    ),
    depend_files: 'program.manifest',
    depends: custom_target(input: pictures, output: 'keyglass.ico',
      command: [find_program('icotool'), '--create', '-o', '@OUTPUT@', '@INPUT@'],
    ),
    include_directories: include_directories('.'),
  )
endif
