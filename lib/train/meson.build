core_sources += files(
  'adamw.c',
  'autoencoder_stage.c',
  'dataset.c',
  'fit.c',
  'optimizer.c',
  'scaling.c',
  'stage.c',
  'stepper_stage.c',
)
