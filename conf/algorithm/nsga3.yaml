_target_: algorithm/nsga3
# One population. With declared variables it has pymoo's defaults for this algorithm; on any other
# problem, the operators of all the problem's islands.
island:
  crossovers: [close_crossover]
  crossover_probability: 1.0
  mutations: [mutation]
  mutation_probability: 0.9
