_target_: emigrants/random
count: 25
