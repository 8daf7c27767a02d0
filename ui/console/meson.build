ui_sources += files(
  'kg-console-hints.c',
  'kg-console-input.c',
  'kg-console-output.c',
  'kg-console.c',
  'kg-lua-editor.c',
)
