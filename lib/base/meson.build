# Helpers that hold no state. libtkgcn-io links a private copy of them.
support = static_library(
  'tkgcn-support',
  files('failure.c', 'file.c', 'float_state.c', 'memory.c', 'number.c'),
  include_directories: private_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_objects += support
core_sources += files('context.c', 'parallel.c', 'random.c', 'status.c')
core_deps += dependency('openmp', required: get_option('openmp'))
