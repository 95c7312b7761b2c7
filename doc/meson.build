doxyfile = configure_file(
  input: 'Doxyfile.in',
  output: 'Doxyfile',
  configuration: {
    'VERSION': meson.project_version(),
    'SOURCE_DIR': meson.project_source_root(),
    'BUILD_DIR': meson.current_build_dir(),
  },
)
custom_target(
  'reference',
  input: doxyfile,
  output: 'html',
  command: [find_program('doxygen'), '@INPUT@'],
  build_always_stale: true,
  install: true,
  install_dir: get_option('datadir') / 'doc' / 'tkgcn',
)
