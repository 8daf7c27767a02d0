values_dep = declare_dependency(include_directories: '.', dependencies: gio_dep)
