# The names that islands can use on network problems.

# The default search
greedy: {_target_: rbfmo.rbf.memetic.greedy}
greedy_round: {_target_: rbfmo.rbf.memetic.greedy_round, max_units: 16}
refine: {_target_: rbfmo.rbf.memetic.Refine, steps: 12}
borrow_unit: {_target_: rbfmo.rbf.growth.borrow_unit}
grow_unit: {_target_: rbfmo.rbf.growth.grow_unit, candidates: 32}
grow_terms: {_target_: rbfmo.rbf.growth.grow_terms}
grow_row: {_target_: rbfmo.rbf.growth.grow_row}
drop_unit: {_target_: rbfmo.rbf.pruning.drop_unit}
drop_terms: {_target_: rbfmo.rbf.pruning.drop_terms}
replace_unit: {_target_: rbfmo.rbf.memetic.replace_unit}
shake_unit: {_target_: rbfmo.rbf.memetic.shake_unit}

# The island paper
fcm: {_target_: rbfmo.rbf.paper.Clustered, method: fcm, max_units: 5}
icfa: {_target_: rbfmo.rbf.paper.Clustered, method: icfa, max_units: 5}
pci: {_target_: rbfmo.rbf.paper.Clustered, method: pci, max_units: 5}
fpcfa: {_target_: rbfmo.rbf.paper.Clustered, method: fpcfa, max_units: 5}
random: {_target_: rbfmo.rbf.paper.random_network, max_units: 5}
few_steps: {_target_: rbfmo.rbf.memetic.Refine, steps: 5, rounds: 1}
exchange_unit: {_target_: rbfmo.rbf.paper.exchange_unit}
add_best_unit: {_target_: rbfmo.rbf.paper.AddBestUnit, activation: 0.1, min_weight: 0.01}
add_unit: {_target_: rbfmo.rbf.paper.add_unit}
delete_unit: {_target_: rbfmo.rbf.paper.delete_unit}
move_centre: {_target_: rbfmo.rbf.paper.move_centre, reach: 0.5}
change_radius: {_target_: rbfmo.rbf.paper.change_radius, reach: 0.5}
