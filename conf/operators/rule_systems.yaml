# Tables 1 and 3 of the tuning paper.
random_system:
  _target_: rules/random_system
  rules_per_set: 10
  max_atoms: 6
swap_rules:
  _target_: rules/swap_rules
mutate_system:
  _target_: rules/mutate_system
  change_component: 0.5
  swap_atom: 0.2
  delete_rule: 0.2
  add_rule: 0.2
  add_atom: 0.2
  max_atoms: ${operators.random_system.max_atoms}
