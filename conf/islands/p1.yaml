# Each island has one crossover, and all four mutations.
exchanging:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [exchange_unit]
  mutations: [add_unit, delete_unit, move_centre, change_radius]
adding:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [add_best_unit]
  mutations: [add_unit, delete_unit, move_centre, change_radius]
