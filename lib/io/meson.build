io_deps = [cc.find_library('csv', has_headers: 'csv.h'), dependency('expat'), dependency('zlib')]

# The tests link this archive beside the core's.
io_core = static_library(
  'tkgcn-io-core',
  files(
    'batch.c',
    'binary.c',
    'boundary.c',
    'cells.c',
    'csv_network.c',
    'csv_series.c',
    'csv_write.c',
    'formats.c',
    'igb.c',
    'list.c',
    'mesh.c',
    'npy.c',
    'obj.c',
    'pts.c',
    'pts_write.c',
    'pvd.c',
    'rows.c',
    'series.c',
    'table.c',
    'text.c',
    'vtk_array.c',
    'vtk_dataset.c',
    'vtk_legacy.c',
    'vtk_write.c',
    'vtk_xml.c',
    'writer.c',
    'xml.c',
  ),
  dependencies: io_deps,
  include_directories: private_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libtkgcn_io = library(
  'tkgcn-io',
  objects: [io_core.extract_all_objects(recursive: true), support.extract_all_objects(recursive: true)],
  dependencies: [tkgcn_dep, io_deps, math_dep],
  link_args: library_link_args,
  link_depends: version_script,
  install_rpath: '$ORIGIN',
  version: meson.project_version(),
  install: true,
)
tkgcn_io_dep = declare_dependency(link_with: libtkgcn_io, dependencies: tkgcn_dep)
