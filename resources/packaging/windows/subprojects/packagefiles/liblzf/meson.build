project('liblzf', 'c', version: '3.6', default_options: ['warning_level=0', 'werror=false'])

lzf_dep = declare_dependency(
  link_with: static_library('lzf', 'lzf_c.c', 'lzf_d.c',
    # Its code for Windows is written for Microsoft's compiler.
    c_args: ['-D_int64=__int64', '-DLZF_USE_OFFSETS=1'],
    install: true,
  ),
  include_directories: '.',
)
