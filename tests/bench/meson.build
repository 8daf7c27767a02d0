# The benchmarks read other processes' clocks, as only Linux lets them.
if host_machine.system() != 'linux'
  subdir_done()
endif

load_dep = declare_dependency(
  link_with: static_library('load', 'load.c', dependencies: persist_support_dep),
  dependencies: persist_support_dep,
)

executable('bench-headline', 'bench-headline.c', dependencies: load_dep)
executable('bench-commands', 'bench-commands.c',
  c_args: '-DROWS_PATH="@0@"'.format(meson.current_source_dir() / 'commands.txt'),
  dependencies: load_dep,
)

if get_option('manager')
  executable('bench-window',
    'bench-window.c', 'stopwatch.c', 'window-jobs.c', 'window-start.c', 'window-tree.c',
    dependencies: [ui_support_dep, math_dep],
  )

  executable('bench-soak', 'bench-soak.c',
    c_args: '-DWINDOW_PATH="@0@"'.format(keyglass.full_path()),
    dependencies: [load_dep, ui_support_dep],
  )

  executable('bench-routes', 'bench-routes.c', dependencies: ui_support_dep)

  executable('bench-value-view', 'bench-value-view.c', 'stopwatch.c', dependencies: ui_support_dep)

  executable('bench-editors', 'bench-editors.c', 'stopwatch.c', dependencies: ui_support_dep)
endif

executable('bench-pauses', 'bench-pauses.c', dependencies: load_dep)
executable('bench-eviction', 'bench-eviction.c', dependencies: persist_support_dep)
