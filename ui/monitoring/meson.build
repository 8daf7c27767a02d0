ui_sources += files(
  'kg-chart.c',
  'kg-facts.c',
  'kg-node-picker.c',
  'kg-overview.c',
  'kg-table.c',
)
