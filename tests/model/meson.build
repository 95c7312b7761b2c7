unit_tests += {
  'model-file': files('test_model_file.c'),
  'model-model': files('test_model.c'),
  'model-presets': files('test_presets.c'),
  'model-streams': files('test_streams.c'),
  'model-transformer': files('test_transformer.c'),
}

program = executable(
  'model-allocation',
  'test_allocation.c',
  link_args: '-Wl,--wrap=posix_memalign',
  dependencies: test_dep,
)
test('model-allocation', program, env: test_env, timeout: 300)
