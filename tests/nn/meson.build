unit_tests += {'nn-gradients': files('test_gradients.c', 'gradient_check.c')}
