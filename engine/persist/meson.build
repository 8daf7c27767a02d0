engine_deps += dependency('liblzf', include_type: 'system')

engine_sources += files(
  'crc64.c',
  'disk.c',
  'file.c',
  'packed.c',
  'payload.c',
  'rdb-input.c',
  'rdb-read-stream.c',
  'rdb-read.c',
  'rdb-write-stream.c',
  'rdb-write.c',
  'worker.c',
)
