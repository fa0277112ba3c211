# For classes, where the full linear model is often a good start.
defaults:
  - memetic

structure:
  initialisers: [greedy_linear]
