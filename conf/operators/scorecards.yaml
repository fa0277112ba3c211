# The names that islands can use on scorecards.
grown_cards: {_target_: scorecard/grown_cards}
borrow_item: {_target_: scorecard/borrow_item}
add_item: {_target_: scorecard/add_item}
drop_item: {_target_: scorecard/drop_item}
replace_item: {_target_: scorecard/replace_item}
tune_item: {_target_: scorecard/tune_item}
