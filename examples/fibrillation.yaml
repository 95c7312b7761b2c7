# Pacing at two sites, too fast for the tissue to follow, so that the waves break up. The node numbers are those of
# the PhysioNet/CinC 2007 heart (case0003_h1100).
time_step: 0.02
stimuli:
  - {node: 877, radius: 12, start: 0, period: 61.35}
  - {node: 551, radius: 12, start: 35, period: 61.35}
