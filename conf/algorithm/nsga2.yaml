_target_: algorithm/nsga2
# One population. With declared variables it has pymoo's defaults for this algorithm; on any other
# problem, the operators of all the problem's islands.
island:
  crossovers: [crossover]
  crossover_probability: 0.9
  mutations: [mutation]
  mutation_probability: 0.9
