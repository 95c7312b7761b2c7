test('project-sources', find_program('test_sources.py'), args: '--verbose', env: test_env)
