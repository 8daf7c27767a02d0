ui_sources += files(
  'kg-browser-actions.c',
  'kg-browser-delete.c',
  'kg-browser-status.c',
  'kg-browser.c',
  'kg-key-row-view.c',
  'kg-key-rows.c',
  'kg-key-view.c',
)
