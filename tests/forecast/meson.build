foreach name : ['beats', 'forecaster', 'metrics', 'score']
  unit_tests += {'forecast-' + name: files('test_' + name + '.c')}
endforeach
