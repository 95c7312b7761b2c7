sanitizers = get_option('b_sanitize')
install_env = {
  'TKGCN_SOURCE_DIR': meson.project_source_root(),
  'TKGCN_BUILD_DIR': meson.global_build_root(),
  'TKGCN_VERSION': meson.project_version(),
  'TKGCN_LIBRARY': get_option('default_library'),
  'TKGCN_LIBDIR': get_option('prefix') / get_option('libdir'),
  'TKGCN_BINDIR': get_option('prefix') / get_option('bindir'),
  'CC': ' '.join(cc.cmd_array()),
  'LDFLAGS': sanitizers == 'none' ? '' : '-fsanitize=' + sanitizers,
  'OMP_NUM_THREADS': '1',
}

if parts['tools'].allowed()
  test('install', find_program('test_install.py'), args: '--verbose', env: install_env, timeout: 600)
endif
# It builds a copy of its own, which the sanitizers would not reach.
if sanitizers == 'none'
  test('subproject', find_program('test_subproject.py'), args: '--verbose', env: install_env, timeout: 600)
endif
