# Two islands with the operators and probabilities of pymoo's NSGA-II.
main:
  copies: 2
  crossovers: [sbx]
  crossover_probability: 0.9
  mutations: [polynomial]
  mutation_probability: 0.9
