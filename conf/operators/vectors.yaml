# pymoo's own operators. The islands toss the coins, so `prob` is 1 here.
sbx: {_target_: pymoo.operators.crossover.sbx.SBX, eta: 15, prob: 1.0}
polynomial: {_target_: pymoo.operators.mutation.pm.PM, eta: 20, prob: 1.0}
