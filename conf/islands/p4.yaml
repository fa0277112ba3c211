# One island tunes parameters, the other changes structure.
parameters:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [exchange_unit]
  mutations: [move_centre, change_radius]
structure:
  algorithm: nsga2
  initialisers: [fcm, icfa, pci, fpcfa, random]
  refine_start: few_steps
  crossovers: [add_best_unit]
  mutations: [add_unit, delete_unit]
