# One population with crossover 2.
single:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [add_best_unit]
  mutations: [add_unit, delete_unit, move_centre, change_radius]
