if parts['tools'].allowed()
  foreach name : ['commands', 'formats', 'analysis', 'resume', 'inputs', 'trust', 'pictures', 'report']
    program = find_program('test_' + name + '.py')
    test('cli-' + name, program, args: [tkgcn_command, '--verbose'], env: test_env, timeout: 300)
  endforeach
endif
