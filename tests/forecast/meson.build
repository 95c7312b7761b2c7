foreach name : ['beats', 'forecaster', 'metrics', 'score', 'spectrum']
  unit_tests += {'forecast-' + name: files('test_' + name + '.c')}
endforeach
