# One island changes how many conditions there are; the other changes what they test.
structure:
  algorithm: crowding
  offspring: 6
  initialisers: [grown_cards]
  crossovers: [borrow_item]
  crossover_probability: 0.2
  mutations: [add_item, drop_item]
  mutation_probability: 0.9
thresholds:
  algorithm: crowding
  offspring: 6
  initialisers: [grown_cards]
  mutations: [replace_item, tune_item]
  mutation_probability: 1.0
