if parts['tools'].allowed()
  test('cli', find_program('test_commands.py'), args: [tkgcn_command, '--verbose'], env: test_env, timeout: 300)
endif
