unit_tests += {
  'train-auto': files('test_auto.c'),
  'train-calibration': files('test_calibration.c'),
  'train-features': files('test_features.c'),
  'train-fit': files('test_fit.c'),
  'train-gaps': files('test_gaps.c'),
  'train-inputs': files('test_inputs.c'),
  'train-optimizer': files('test_optimizer.c'),
  'train-parity': files('test_parity.c'),
  'train-regression': files('test_regression.c'),
  'train-resume': files('test_resume.c'),
  'train-soap': files('test_soap.c'),
  'train-validation': files('test_validation.c'),
}
