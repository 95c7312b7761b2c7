unit_tests += {
  'nn-gradients': files('test_gradients.c', 'gradient_check.c'),
  'nn-spline-layer': files('test_spline_layer.c'),
  'nn-values': files('test_values.c'),
}
