# Homebrew's liblzf comes without a pkg-config file, and MSYS2 has none at all.
if is_windows
  lzf_dep = dependency('liblzf', fallback: ['liblzf', 'lzf_dep'], include_type: 'system')
elif is_macos
  lzf_dep = cc.find_library('lzf')
else
  lzf_dep = dependency('liblzf', include_type: 'system')
endif
engine_deps += lzf_dep

engine_sources += files(
  'aof.c',
  'arrivals.c',
  'checkpoint.c',
  'crc64.c',
  'disk.c',
  'file.c',
  'folder-lock.c',
  'generation.c',
  'increment.c',
  'install.c',
  'loader.c',
  'lzf-output.c',
  'manifest.c',
  'packed.c',
  'payload.c',
  'persistence.c',
  'rdb-input.c',
  'rdb-read-stream.c',
  'rdb-read.c',
  'rdb-skip.c',
  'rdb-write-stream.c',
  'rdb-write.c',
  'recovery.c',
  'replay.c',
  'rewrite.c',
  'save.c',
  'snapshot.c',
  'spool.c',
  'task.c',
  'worker.c',
)
