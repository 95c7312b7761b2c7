unit_tests += {'format-config': files('test_config.c'), 'format-safetensors': files('test_safetensors.c')}
