# @package _global_
defaults:
  - override /problem: custom

problem: {_target_: steps.Steps, max_steps: 12}
search: {mutation_probability: 1.0}

operators:
  add_step: {_target_: steps.add_step}
  drop_step: {_target_: steps.drop_step}
  move_step: {_target_: steps.move_step}

islands:
  growing: {mutations: [add_step, drop_step]}
  moving: {mutations: [move_step]}
