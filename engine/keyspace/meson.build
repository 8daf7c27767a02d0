engine_sources += files(
  'collector.c',
  'compaction.c',
  'entry.c',
  'eviction.c',
  'fast-forward.c',
  'key-value.c',
  'key.c',
  'prefetch.c',
  'store.c',
  'sweep.c',
  'turns.c',
  'watch.c',
)
