cmocka_dep = dependency('cmocka', required: parts['tests'])
if not cmocka_dep.found()
  subdir_done()
endif

test_dep = declare_dependency(
  link_with: static_library('test-support', 'support/check.c', 'support/fixture.c', 'support/models.c', 'support/presets.c', dependencies: [cmocka_dep, core_dep]),
  include_directories: include_directories('.'),
  dependencies: [cmocka_dep, core_dep],
)
# Tests run side by side, where a thread that spins while it waits takes the core from one that works.
test_env = environment({'TKGCN_SOURCE_DIR': meson.project_source_root(), 'OMP_WAIT_POLICY': 'passive'})

# Each folder adds `'folder-name': files(...)` for the programs that need nothing but test_dep.
unit_tests = {}
foreach folder : [
  'base',
  'kernel',
  'linalg',
  'format',
  'graph',
  'nn',
  'model',
  'forecast',
  'train',
  'cardiac',
  'io',
  'cli',
  'project',
  'install',
]
  subdir(folder)
endforeach

foreach name, sources : unit_tests
  test(name, executable(name, sources, dependencies: test_dep), env: test_env, timeout: 300)
endforeach
