core_sources += files('forecaster.c', 'frames.c', 'metrics.c')
