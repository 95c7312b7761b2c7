# Pacing at the apex and, in between, at a site near it. The node numbers are those of the PhysioNet/CinC 2007
# heart (case0003_h1100); on any other mesh, `protocol: 2` finds the sites itself.
time_step: 0.02
stimuli:
  - {node: 877, radius: 12, start: 0, period: 83.35}
  - {node: 551, radius: 12, start: 42, period: 83.35}
