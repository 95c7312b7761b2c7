unit_tests += {
  'graph-graph': files('test_graph.c'),
  'graph-hierarchy': files('test_hierarchy.c'),
  'graph-spline': files('test_spline.c'),
  'graph-ventricles': files('test_ventricles.c'),
  'graph-weights': files('test_weights.c'),
}
