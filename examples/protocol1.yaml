# Regular pacing at the apex of the PhysioNet/CinC 2007 heart (case0003_h1100), whose node numbers these are.
# On any other mesh, `protocol: 1` finds the site itself.
time_step: 0.02
stimuli:
  - {node: 877, radius: 12, start: 0, period: 51.85}
