core_sources += files('graph.c', 'hierarchy.c', 'isosurface.c', 'nearest.c', 'order.c', 'spline.c', 'ventricles.c', 'weights.c')
