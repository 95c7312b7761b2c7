# These use the libraries of this build. Makefile and CMakeLists.txt use installed ones.
executable('train_forecast', 'train_forecast.c', dependencies: tkgcn_dep)
executable('solver_loop', 'solver_loop.c', dependencies: [tkgcn_dep, math_dep])
executable('reentry_sweep', 'reentry_sweep.c', dependencies: tkgcn_dep)
if add_languages('cpp', native: false, required: parts['examples'])
  executable('forecast_file', 'forecast_file.cpp', dependencies: tkgcn_io_dep)
endif
