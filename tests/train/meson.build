unit_tests += {'train-parity': files('test_parity.c')}
