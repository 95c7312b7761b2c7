foreach name : ['cells', 'csv', 'igb', 'mesh', 'series', 'vtk', 'writing']
  program = executable('io-' + name, 'test_@0@.c'.format(name), link_with: io_core, dependencies: [test_dep, io_deps])
  test('io-' + name, program, env: test_env)
endforeach
