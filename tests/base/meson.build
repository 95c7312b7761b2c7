unit_tests += {'base-services': files('test_services.c')}
