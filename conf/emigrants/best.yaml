_target_: emigrants/best
count: null  # default: a fifth of the island
