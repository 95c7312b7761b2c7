core_sources += files('graph.c', 'hierarchy.c', 'nearest.c', 'order.c', 'spline.c')
