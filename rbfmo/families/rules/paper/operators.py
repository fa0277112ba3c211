"""The operators of the tuning paper's Table 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from rbfmo.config.parts import Probability
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.paper.systems import RuleSystems, System
from rbfmo.families.rules.rule import Rule

Rng = np.random.Generator


def random_system(
    problem: RuleSystems, rng: Rng, *, rules_per_set: PositiveInt = 10, max_atoms: PositiveInt = 6
) -> Iterator[System]:
    atoms, rules = min(max_atoms, problem.max_atoms), min(rules_per_set, problem.max_rules)
    yield tuple(problem.random_rule(atoms, rng) for _ in range(rules))


def swap_rules(first: System, second: System, problem: RuleSystems, rng: Rng) -> list[System]:
    """One-point crossover, which exchanges whole rules."""
    cut = rng.integers(1, max(2, min(len(first), len(second))))
    return [first[:cut] + second[cut:], second[:cut] + first[cut:]]


@dataclass(frozen=True, kw_only=True)
class MutateSystem:
    """The five mutations of Table 1. Each happens at most once per child, with its probability."""

    change_component: Probability = 0.5
    swap_atom: Probability = 0.2
    delete_rule: Probability = 0.2
    add_rule: Probability = 0.2
    add_atom: Probability = 0.2
    max_atoms: PositiveInt = 6  # of a new rule

    def __call__(self, system: System, problem: RuleSystems, rng: Rng) -> System:
        rules = [(list(rule.conditions), rule.label) for rule in system]

        def some_atom() -> tuple[list[Condition], int]:
            atoms = rules[rng.integers(len(rules))][0]
            return atoms, int(rng.integers(len(atoms)))

        if rng.random() < self.change_component:
            atoms, at = some_atom()
            atoms[at] = _changed(atoms[at], problem, rng)
        if rng.random() < self.swap_atom:
            (first, i), (second, j) = some_atom(), some_atom()
            first[i], second[j] = second[j], first[i]
        if rng.random() < self.delete_rule and len(rules) > 1:
            del rules[rng.integers(len(rules))]
        if rng.random() < self.add_rule:
            new = problem.random_rule(self.max_atoms, rng)
            rules.append((list(new.conditions), new.label))
        if rng.random() < self.add_atom:
            some_atom()[0].append(problem.random_atom(rng))
        return tuple(Rule(tuple(atoms), label) for atoms, label in rules)


def _changed(atom: Condition, problem: RuleSystems, rng: Rng) -> Condition:
    """Change the attribute (and with it the rest), the comparison, or the value."""
    component = rng.integers(3)
    if component == 0:
        return problem.random_atom(rng)
    if component == 1 and atom.test != "in":
        return atom.opposite(problem.schema.inputs[atom.column])
    return atom._replace(value=problem.training.splitter.random(atom.column, rng).value)
