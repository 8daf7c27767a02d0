jobs_dep = declare_dependency(
  link_with: static_library('keyglass-jobs',
    'kg-deletion.c',
    'kg-job.c',
    dependencies: keys_dep,
  ),
  include_directories: '.',
  dependencies: keys_dep,
)
