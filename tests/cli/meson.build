test('cli', find_program('test_commands.py'), args: tkgcn_command, env: test_env, timeout: 300)
