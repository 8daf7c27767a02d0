ui_sources += files(
  'kg-accessible.c',
  'kg-column-widths.c',
  'kg-containers.c',
  'kg-dialogs.c',
  'kg-format.c',
  'kg-job-bar.c',
  'kg-job-report.c',
  'kg-keyboard.c',
  'kg-toast.c',
  'kg-toolkit.c',
  'kg-type-badge.c',
  'kg-typing.c',
)
