# The names that islands can use on rule lists.
grown_lists: {_target_: rules/grown_lists}
tidy: {_target_: rules/tidy}
borrow_rule: {_target_: rules/borrow_rule}
add_rule: {_target_: rules/add_rule}
drop_rule: {_target_: rules/drop_rule}
move_rule: {_target_: rules/move_rule}
hoist_condition: {_target_: rules/hoist_condition}
add_condition: {_target_: rules/add_condition}
drop_condition: {_target_: rules/drop_condition}
replace_condition: {_target_: rules/replace_condition}
tune_threshold: {_target_: rules/tune_threshold}
