# @package _global_
# Any problem of pymoo's catalogue by name, or your own with problem._target_=module.Class.
defaults:
  - variables

problem:
  _target_: problem/pymoo
  name: null  # default: zdt1
