codecs_sources = files(
  'kg-base64.c',
  'kg-brotli.c',
  'kg-chain.c',
  'kg-codec-error.c',
  'kg-codec.c',
  'kg-compression.c',
  'kg-decoded-value.c',
  'kg-draft.c',
  'kg-encoding.c',
  'kg-escape.c',
  'kg-formatter-run.c',
  'kg-formatter.c',
  'kg-image.c',
  'kg-java-box.c',
  'kg-java-classes.c',
  'kg-java-text.c',
  'kg-java-time.c',
  'kg-java.c',
  'kg-json-string.c',
  'kg-json.c',
  'kg-kryo-wire.c',
  'kg-kryo.c',
  'kg-label.c',
  'kg-lz4.c',
  'kg-msgpack.c',
  'kg-php.c',
  'kg-pickle.c',
  'kg-plain.c',
  'kg-preview.c',
  'kg-protobuf.c',
  'kg-scalar.c',
  'kg-scanner.c',
  'kg-search.c',
  'kg-snappy.c',
  'kg-text-page.c',
  'kg-timestamp.c',
  'kg-tree-rows.c',
  'kg-tree-text.c',
  'kg-tree.c',
  'kg-zlib.c',
  'kg-zstd.c',
)

codecs_libraries = [gio_dep, math_dep]
foreach name : ['json-glib-1.0', 'libbrotlidec', 'libbrotlienc', 'liblz4', 'libzstd']
  codecs_libraries += dependency(name, include_type: 'system')
endforeach

# Only Linux distributions add a pkg-config file to Snappy.
if platform == 'linux'
  codecs_libraries += dependency('snappy', include_type: 'system')
else
  codecs_libraries += cc.find_library('snappy')
endif

codecs_dep = declare_dependency(
  link_with: static_library('keyglass-codecs', codecs_sources, dependencies: codecs_libraries),
  include_directories: '.',
  dependencies: gio_dep,
)
