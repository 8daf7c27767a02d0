ui_sources += files(
  'kg-browser-actions.c',
  'kg-browser-status.c',
  'kg-browser.c',
  'kg-bulk-delete.c',
  'kg-bulk-files.c',
  'kg-bulk-retime.c',
  'kg-bulk-search.c',
  'kg-bulk.c',
  'kg-key-row-view.c',
  'kg-key-rows.c',
  'kg-key-view.c',
)
