ui_sources += files(
  'kg-confirm.c',
  'kg-connection-dialog.c',
  'kg-connection-form.c',
  'kg-connection-list.c',
  'kg-connection-row.c',
  'kg-connector.c',
  'kg-pairs-row.c',
  'kg-profile-transfer.c',
  'kg-remedy.c',
)
