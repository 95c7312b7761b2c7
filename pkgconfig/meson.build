# Meson derives the flags for a static link from each library's dependencies.
pkgconfig = import('pkgconfig')
pkgconfig.generate(libtkgcn, description: 'Learns to forecast fields on meshes')
pkgconfig.generate(libtkgcn_io, description: 'Mesh and series files for libtkgcn', requires: libtkgcn)

# Meson's CMake module exports no targets, so the package is written by hand.
cmake_dir = get_option('libdir') / 'cmake' / 'tkgcn'
foreach name : ['tkgcn-config.cmake', 'tkgcn-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'VERSION_MAJOR': header_version[0],
      'POINTER_SIZE': cc.sizeof('void *'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
      'DEFAULT_LIBRARY': get_option('default_library'),
    },
    install_dir: cmake_dir,
  )
endforeach
