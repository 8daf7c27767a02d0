subdir('types')
