gnome = import('gnome')

# One bundle for each folder of ui/: its templates and its part of the style sheet.
resource_sources = []
foreach folder : ['shell', 'widgets', 'connections', 'browser', 'editors', 'console', 'monitoring']
  resource_sources += gnome.compile_resources(folder + '-resources',
    'ui' / folder / folder + '.gresource.xml',
    source_dir: ['ui' / folder, '.'],
    c_name: 'kg_' + folder,
  )
endforeach
