# One island changes which units there are; the other refines what each unit is made of.
# Its children are cheaper, so it gets more, and two workers finish an epoch together.
structure:
  algorithm: crowding
  offspring: 5
  initialisers: [greedy_round]
  crossovers: [borrow_unit]
  crossover_probability: 0.15
  mutations: [grow_unit, drop_unit, replace_unit]
  mutation_probability: 0.95
  local_search: refine
parameters:
  algorithm: crowding
  offspring: 7
  initialisers: [greedy]
  mutations: [grow_terms, grow_row, drop_terms, drop_terms, rewarp]
  mutation_probability: 0.95
  local_search: refine
