engine_dep = declare_dependency(include_directories: 'include', dependencies: glib_dep)
