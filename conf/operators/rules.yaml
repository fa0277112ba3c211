# The names that islands can use on rule lists.
grown_lists: {_target_: rbfmo.rules.operators.grown_lists}
tidy: {_target_: rbfmo.rules.operators.tidy}
borrow_rule: {_target_: rbfmo.rules.operators.borrow_rule}
add_rule: {_target_: rbfmo.rules.operators.add_rule}
drop_rule: {_target_: rbfmo.rules.operators.drop_rule}
move_rule: {_target_: rbfmo.rules.operators.move_rule}
hoist_condition: {_target_: rbfmo.rules.operators.hoist_condition}
add_condition: {_target_: rbfmo.rules.operators.add_condition}
drop_condition: {_target_: rbfmo.rules.operators.drop_condition}
replace_condition: {_target_: rbfmo.rules.operators.replace_condition}
tune_threshold: {_target_: rbfmo.rules.operators.tune_threshold}
