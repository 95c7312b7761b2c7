executable(
  'tkgcn-bench',
  'bench.c',
  dependencies: [tkgcn_io_dep, math_dep],
  install_rpath: program_rpath,
  install: true,
)
