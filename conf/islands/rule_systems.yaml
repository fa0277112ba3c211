# One population. With a single objective, NSGA-II's survival is plain elitist selection.
single:
  algorithm: crowding
  initialisers: [random_system]
  crossovers: [swap_rules]
  mutations: [mutate_system]
  mutation_probability: 1.0  # each mutation has its own probability
