_target_: emigrants/best
count: 25
