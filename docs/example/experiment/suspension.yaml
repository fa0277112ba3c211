# @package _global_
defaults:
  - override /problem: simulator

problem:
  command: [python, docs/example/suspension.py, "{spring}", "{damper}", "{tyre}"]
  variables:
    spring: {real: [5000, 60000], log: true}
    damper: {real: [300, 5000]}
    tyre: {choice: [soft, standard, run_flat]}
  objectives: {jolt: min, travel: min}
  constraints: {grip: {min: 0.3}}
  timeout: 60
search: {max_evaluations: 48, batch: 4}
