private_includes = [public_includes, include_directories('.')]
math_dep = cc.find_library('m')

# Each layer adds to these.
core_sources = []
core_objects = []
core_deps = []

subdir('base')
subdir('kernel')
subdir('linalg')
subdir('format')
subdir('graph')
subdir('nn')
subdir('model')
subdir('forecast')
subdir('train')
subdir('cardiac')

# Last, because a static link reads its archives in order and the others need these.
core_deps += [math_dep, dependency('threads')]

# The tests reach internal functions through this archive.
core = static_library(
  'tkgcn-core',
  core_sources,
  link_whole: core_objects,
  include_directories: private_includes,
  dependencies: core_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dep = declare_dependency(link_with: core, include_directories: private_includes, dependencies: core_deps)

version_script = meson.current_source_dir() / 'tkgcn.map'
library_link_args = ['-Wl,--version-script=' + version_script, '-Wl,--exclude-libs,ALL']
libtkgcn = library(
  'tkgcn',
  objects: core.extract_all_objects(recursive: true),
  dependencies: core_deps,
  link_args: library_link_args,
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
tkgcn_dep = declare_dependency(link_with: libtkgcn, include_directories: public_includes)

subdir('io')

meson.override_dependency('tkgcn', tkgcn_dep)
meson.override_dependency('tkgcn-io', tkgcn_io_dep)
