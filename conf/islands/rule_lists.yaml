# One island changes which rules there are; the other tunes what they test.
structure:
  algorithm: crowding
  offspring: 12
  initialisers: [grown_lists]
  crossovers: [borrow_rule]
  crossover_probability: 0.2
  mutations: [add_rule, add_rule, add_rule, drop_rule, move_rule, hoist_condition]
  mutation_probability: 0.9
  local_search: tidy
thresholds:
  algorithm: crowding
  offspring: 12
  initialisers: [grown_lists]
  mutations: [tune_threshold, replace_condition, add_condition, drop_condition]
  mutation_probability: 1.0
  local_search: tidy
