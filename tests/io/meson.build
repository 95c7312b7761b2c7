foreach name : ['csv', 'mesh', 'series']
  program = executable('io-' + name, 'test_@0@.c'.format(name), link_with: io_core, dependencies: test_dep)
  test('io-' + name, program, env: test_env)
endforeach
