# Linked statically: the shared library hides the choice of kernels, and would capture the host's BLAS calls.
core_deps += cc.find_library('blis', static: true, has_headers: 'blis.h')
core_deps += cc.find_library('lapacke', has_headers: 'lapacke.h')
core_sources += files(
  'lapack.c',
  'large_product.c',
  'pod.c',
)
