ui_sources += files(
  'kg-byte-grid.c',
  'kg-chain-bar.c',
  'kg-formatters-dialog.c',
  'kg-hex-pane.c',
  'kg-image-pane.c',
  'kg-node-dialog.c',
  'kg-page-buffer.c',
  'kg-text-pane.c',
  'kg-tree-pane.c',
  'kg-value-finder.c',
  'kg-value-pane.c',
  'kg-value-view.c',
)
