core_sources += files(
  'graph_codec.c',
  'model.c',
  'model_file.c',
  'network.c',
  'runner.c',
  'settings.c',
  'transformer.c',
)
