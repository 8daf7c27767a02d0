engine_sources += files(
  'buffer.c',
  'glob.c',
  'hashing.c',
  'heap.c',
  'number.c',
  'order.c',
  'process-memory.c',
  'retired.c',
  'slabs.c',
  'slice.c',
  'table.c',
  'words.c',
)
