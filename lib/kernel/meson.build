# Each of these is compiled once per instruction set.
kernel_sources = files('array.c', 'dense.c', 'field.c', 'tissue.c')

isa_flags = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma'],
  }
endif

foreach isa, flags : isa_flags
  core_objects += static_library(
    'tkgcn-' + isa,
    kernel_sources,
    c_args: ['-DTK_ISA=' + isa, '-ffp-contract=fast', flags],
    include_directories: private_includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
