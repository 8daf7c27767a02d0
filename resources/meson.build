gnome = import('gnome')

subdir('data')
subdir('po')

# One bundle for each folder of ui/: its templates and its part of the style sheet.
resource_sources = []
foreach folder : [
  'shell', 'widgets', 'connections', 'browser', 'editors', 'editors/value', 'console', 'monitoring',
]
  name = folder.split('/')[-1]
  resource_sources += gnome.compile_resources(name + '-resources',
    'ui' / folder / name + '.gresource.xml',
    source_dir: ['ui' / folder, '.'],
    c_name: 'kg_' + name,
  )
endforeach
