unit_tests += {'forecast-forecaster': files('test_forecaster.c'), 'forecast-metrics': files('test_metrics.c')}
