_target_: emigrants/random
count: null  # default: a fifth of the island
