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
    'cpp_std=c++17',
    'pkgconfig.relocatable=true',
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

# Installed programs find the libraries from their own folder, so a prefix can be moved.
fs = import('fs')
program_rpath = get_option('prefix')
if not fs.is_absolute(get_option('bindir'))
  program_rpath = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    program_rpath = program_rpath / '..'
  endforeach
endif
program_rpath = program_rpath / get_option('libdir')

# A project that embeds this one gets the libraries alone, unless it asks for more.
parts = {}
foreach name : ['tools', 'examples', 'tests']
  parts += {name: get_option(name).disable_auto_if(meson.is_subproject())}
endforeach

subdir('include')
subdir('lib')
subdir('pkgconfig')
if parts['tools'].allowed()
  subdir('cli')
  subdir('bench')
endif
if parts['examples'].allowed()
  subdir('examples')
endif
if get_option('docs')
  subdir('doc')
endif
subdir('tests')
