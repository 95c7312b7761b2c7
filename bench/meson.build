executable('tkgcn-bench', 'bench.c', dependencies: [tkgcn_io_dep, math_dep], install: true, install_rpath: '$ORIGIN/..' / get_option('libdir'))
