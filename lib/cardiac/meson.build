core_sources += files(
  'diffusion.c',
  'landmarks.c',
  'medium.c',
  'protocol.c',
  'settings.c',
  'simulator.c',
  'stimulus.c',
  'time_step.c',
)
