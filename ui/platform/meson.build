ui_sources += files('kg-platform-@0@.c'.format(platform))
if not is_windows
  ui_sources += files('kg-signals.c')
endif
