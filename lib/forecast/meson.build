core_sources += files(
  'beats.c',
  'forecaster.c',
  'frames.c',
  'gaps.c',
  'metrics.c',
  'novelty.c',
  'operator.c',
  'projection.c',
  'spectrum.c',
  'stepping.c',
)
