unit_tests += {'kernel-array': files('test_array.c'), 'kernel-dense': files('test_dense.c')}
