project(
  'tkgcn',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-fno-math-errno',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

subdir('include')
subdir('lib')
subdir('cli')
subdir('bench')
subdir('tests')
