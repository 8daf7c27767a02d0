share = get_option('datadir')

# A desktop ignores the file unless it finds the program, and ~/.local/bin may not be on its path.
configure_file(input: app_id + '.desktop.in', output: '@BASENAME@',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: share / 'applications',
)
install_data(app_id + '.metainfo.xml', install_dir: share / 'metainfo')
install_data(app_id + '.xml', install_dir: share / 'mime/packages')
install_data('../icons/scalable/apps' / app_id + '.svg',
  install_dir: share / 'icons/hicolor/scalable/apps',
)
install_data('../icons/symbolic/apps' / app_id + '-symbolic.svg',
  install_dir: share / 'icons/hicolor/symbolic/apps',
)
install_man('keyglass.1')

meson.add_install_script('refresh-desktop', share)
