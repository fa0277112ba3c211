# pymoo's own operators. The islands toss the coins, so `prob` is 1 here.
sbx: {_target_: pymoo.operators.crossover.sbx.SBX, eta: 15, prob: 1.0}
close_sbx: {_target_: pymoo.operators.crossover.sbx.SBX, eta: 30, prob: 1.0}
uniform: {_target_: pymoo.operators.crossover.ux.UniformCrossover, prob: 1.0}
order: {_target_: pymoo.operators.crossover.ox.OrderCrossover, prob: 1.0}
polynomial: {_target_: pymoo.operators.mutation.pm.PM, eta: 20, prob: 1.0}
bitflip: {_target_: pymoo.operators.mutation.bitflip.BitflipMutation, prob: 1.0}
inversion: {_target_: pymoo.operators.mutation.inversion.InversionMutation, prob: 1.0}

# Those, each on the variables that it suits.
crossover:
  _target_: variables/crossover
  numbers: ${operators.sbx}
  labels: ${operators.uniform}
  orders: ${operators.order}
close_crossover:
  _target_: variables/crossover
  numbers: ${operators.close_sbx}
  labels: ${operators.uniform}
  orders: ${operators.order}
mutation:
  _target_: variables/mutation
  numbers: ${operators.polynomial}
  bits: ${operators.bitflip}
  orders: ${operators.inversion}

# rbfmo's own, for any kind of variable.
centroid: {_target_: variables/centroid}
differential: {_target_: variables/differential}
coordinate: {_target_: variables/coordinate}
jump: {_target_: variables/jump}
