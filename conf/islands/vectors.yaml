# One island blends its members and jumps; the other steps by the differences between its members.
main:
  copies: 1
  algorithm: distance
  adaptive: true
  crossovers: [crossover, centroid, jump]
  crossover_probability: 1.0
  mutations: [mutation]
  mutation_probability: 0.5
steps:
  copies: 1
  algorithm: hypervolume
  adaptive: true
  crossovers: [crossover, differential, coordinate]
  crossover_probability: 1.0
  mutations: [mutation]
  mutation_probability: 0.5
