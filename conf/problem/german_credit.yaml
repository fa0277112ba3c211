# @package _global_
defaults:
  - rules

problem:
  costs: {bad: {good: 5}, good: {bad: 1}}

data:
  path: bundled:german_credit
  target: risk
  ordered:
    checking_account: [none, negative, 0_to_200_DM, 200_DM_plus_or_salary]
    savings: [none_or_unknown, under_100_DM, 100_to_500_DM, 500_to_1000_DM, 1000_DM_plus]
    employed_for: [unemployed, under_1_year, 1_to_4_years, 4_to_7_years, 7_years_plus]
    installment_share: [under_20_pct, 20_to_25_pct, 25_to_35_pct, 35_pct_plus]
    resident_for: [under_1_year, 1_to_4_years, 4_to_7_years, 7_years_plus]
    credits_at_bank: [one, 2_to_3, 4_to_5, 6_plus]
