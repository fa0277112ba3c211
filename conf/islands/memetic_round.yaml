# For round units, which have no terms to add or drop.
structure:
  algorithm: crowding
  offspring: 12
  initialisers: [greedy_units]
  crossovers: [borrow_unit]
  crossover_probability: 0.15
  mutations: [grow_unit, drop_unit, replace_unit]
  mutation_probability: 0.95
  local_search: refine
parameters:
  algorithm: crowding
  offspring: 12
  initialisers: [greedy_units]
  mutations: [shake_unit]
  mutation_probability: 0.8
  local_search: refine
