unit_tests += {
  'train-calibration': files('test_calibration.c'),
  'train-fit': files('test_fit.c'),
  'train-optimizer': files('test_optimizer.c'),
  'train-parity': files('test_parity.c'),
}
