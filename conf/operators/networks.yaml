# The names that islands can use on network problems.

# The default search
greedy: {_target_: network/greedy, refine: "${operators.refine}"}
greedy_units: {_target_: network/greedy_units, refine: "${operators.refine}"}
greedy_linear: {_target_: network/greedy_linear, refine: "${operators.refine}"}
greedy_round: {_target_: network/greedy_round, max_units: 16, refine: "${operators.refine}"}
refine: {_target_: network/refine, steps: 12}
borrow_unit: {_target_: network/borrow_unit}
grow_unit: {_target_: network/grow_unit, candidates: 32}
grow_terms: {_target_: network/grow_terms}
grow_row: {_target_: network/grow_row}
rewarp: {_target_: network/rewarp}
drop_unit: {_target_: network/drop_unit}
drop_terms: {_target_: network/drop_terms}
replace_unit: {_target_: network/replace_unit}
shake_unit: {_target_: network/shake_unit}

# The island paper
fcm: {_target_: network/clustered, method: fcm, max_units: 5}
icfa: {_target_: network/clustered, method: icfa, max_units: 5}
pci: {_target_: network/clustered, method: pci, max_units: 5}
fpcfa: {_target_: network/clustered, method: fpcfa, max_units: 5}
random: {_target_: network/random_network, max_units: 5}
few_steps: {_target_: network/refine, steps: 5, rounds: 1}
exchange_unit: {_target_: network/exchange_unit}
add_best_unit: {_target_: network/add_best_unit, activation: 0.1, min_weight: 0.01}
add_unit: {_target_: network/add_unit}
delete_unit: {_target_: network/delete_unit}
move_centre: {_target_: network/move_centre, reach: 0.5}
change_radius: {_target_: network/change_radius, reach: 0.5}
