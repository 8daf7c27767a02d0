engine_sources += files(
  'hash.c',
  'integers.c',
  'large.c',
  'list.c',
  'pack.c',
  'rank-tree.c',
  'set.c',
  'stream-group.c',
  'stream-index.c',
  'stream.c',
  'type.c',
  'zset.c',
)
