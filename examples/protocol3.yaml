# One beat from the apex, then one stimulus on its tail, which starts a lasting re-entry. The node numbers and the
# timing are for the PhysioNet/CinC 2007 heart (case0003_h1100); on any other mesh, `protocol: 3` finds its own.
time_step: 0.02
stimuli:
  - {node: 877, radius: 12, start: 0}
  - {node: 570, radius: 20, start: 53}
