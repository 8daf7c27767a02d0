subdir('support')

# One program for each part of the window, as `'name': files(...)`.
ui_tests = {}
ui_test_needs = [keyglass]

ui_tests += {'widgets': files('test-widgets.c')}
ui_tests += {'value-view': files('test-value-view.c', '../app/codecs/test-samples.c')}
subdir('editors')

subdir('connections')
subdir('hostile')
subdir('routes')
subdir('watch')
subdir('window')

foreach name, sources : ui_tests
  test('ui-' + name, executable('test-ui-' + name, sources, dependencies: [ui_support_dep, engine_dep]),
    depends: ui_test_needs, suite: 'ui', env: test_env, protocol: 'tap', timeout: 600,
  )
endforeach
