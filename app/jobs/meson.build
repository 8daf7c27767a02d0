jobs_sources = files(
  'kg-batch.c',
  'kg-deletion.c',
  'kg-job.c',
  'kg-key-import.c',
  'kg-record-csv.c',
  'kg-record-json.c',
  'kg-record-reader.c',
  'kg-record-writer.c',
  'kg-record.c',
  'kg-retiming.c',
  'kg-transfer.c',
)

jobs_dep = declare_dependency(
  link_with: static_library('keyglass-jobs', jobs_sources, dependencies: keys_dep),
  include_directories: '.',
  dependencies: keys_dep,
)
