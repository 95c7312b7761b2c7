# Protocol III in slower, more excitable tissue, where successive turns of the re-entry differ. The node numbers and
# the timing are for the PhysioNet/CinC 2007 heart (case0003_h1100).
time_step: 0.02
tissue: {diffusion: 8.5, a: 0.145}
stimuli:
  - {node: 877, radius: 12, start: 0}
  - {node: 570, radius: 20, start: 55}
