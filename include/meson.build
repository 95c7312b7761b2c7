public_includes = include_directories('.')
install_subdir('tkgcn', install_dir: get_option('includedir'))
