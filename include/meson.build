public_includes = include_directories('.')
install_subdir('tkgcn', install_dir: get_option('includedir'))

header_version = []
foreach part : ['MAJOR', 'MINOR', 'PATCH']
  header_version += cc.get_define(
    'TKGCN_VERSION_' + part,
    prefix: '#include <tkgcn/status.h>',
    include_directories: public_includes,
  )
endforeach
assert(
  '.'.join(header_version) == meson.project_version(),
  'tkgcn/status.h has version @0@, but meson.build has @1@'.format('.'.join(header_version), meson.project_version()),
)
