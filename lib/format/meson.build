core_sources += files(
  'config.c',
  'config_text.c',
  'keys.c',
  'safetensors.c',
  'values.c',
  'yaml_tree.c',
)
core_deps += [dependency('yaml-0.1'), dependency('jansson')]
