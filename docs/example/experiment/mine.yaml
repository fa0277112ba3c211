# @package _global_
defaults:
  - override /problem: custom

problem: {_target_: coins.Coins, up_to: 99}
search: {population: 30, generations: 40}

operators:
  add_coin: {_target_: coins.add_coin}
  drop_coin: {_target_: coins.drop_coin}
  nudge: {_target_: coins.nudge, reach: 3}
  splice: {_target_: coins.splice}

islands:
  kinds: {crossovers: [splice], mutations: [add_coin, drop_coin]}
  values: {mutations: [nudge]}
