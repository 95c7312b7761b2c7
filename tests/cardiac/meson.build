foreach topic : ['accuracy', 'protocols', 'simulator']
  unit_tests += {'cardiac-' + topic: files('test_' + topic + '.c', 'fixtures.c')}
endforeach
