engine_sources += files(
  'glob.c',
  'hashing.c',
  'heap.c',
  'number.c',
  'pages.c',
  'slabs.c',
  'table.c',
  'words.c',
  'buffer.c',
  'slice.c',
)
