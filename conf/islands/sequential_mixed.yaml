# One population that picks either crossover at random.
single:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [exchange_unit, add_best_unit]
  mutations: [add_unit, delete_unit, move_centre, change_radius]
