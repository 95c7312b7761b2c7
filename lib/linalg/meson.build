# Linked statically: the shared library hides the choice of kernels, and would capture the host's BLAS calls.
core_deps += cc.find_library('blis', static: true, has_headers: 'blis.h')
core_sources += files('large_product.c')
