ui_sources += files(
  'kg-value-view.c',
)
