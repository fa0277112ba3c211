"""The evolutionary algorithm of the tuning paper (section 3).

docs/tuning-paper.md says how we read what the paper leaves open.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from rbfmo.errors import UserError
from rbfmo.evolution.outcome import Outcome
from rbfmo.evolution.plan import Probability
from rbfmo.evolution.problem import Front, Parallel
from rbfmo.rules import selection
from rbfmo.rules.conditions import Condition, Rule, conjunction, read_conditions
from rbfmo.rules.costs import class_index
from rbfmo.rules.polish import simplified
from rbfmo.rules.problem import ClassProblem

Rng = np.random.Generator
System = tuple[Rule, ...]  # unordered, and each rule has its own class


@dataclass(kw_only=True, eq=False)
class RuleSystems(ClassProblem[System]):
    w1: NonNegativeFloat = 1.0
    w2: NonNegativeFloat = 1.0
    w3: NonNegativeFloat = 1.0
    w4: NonNegativeFloat = 1.0
    w5: NonNegativeFloat = 1.0
    w6: NonNegativeFloat = 1.0
    lambda_: Probability = 0.5
    max_rules: PositiveInt = 20  # K
    max_atoms: PositiveInt = 12  # the bound on m
    good: Any = None  # the class of C1, C3 and C5; default: the commoner one

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.labels) != 2:
            raise UserError(
                f"data.target: the paper's fitness needs two classes; got {len(self.labels)}"
            )
        bits = self.all_rows.bits
        commoner = int(np.argmax(bits.counts(bits.everything)))
        self._good = (
            commoner if self.good is None else class_index(self.good, self.labels, "problem.good")
        )
        self.objectives = ("negative_fitness",)
        self.reference = (0.0,)

    def components(self, system: System) -> list[float]:
        """C1 to C6: recall, precision and contradiction, each for good and then for bad."""
        bits = self.all_rows.bits
        covered = [0, 0]
        for rule in system:
            covered[rule.label] |= bits.meeting(rule.conditions)
        # A conflict, or no rule at all, gives the class of least expected cost.
        other = covered[1 - bits.constant] & ~covered[bits.constant]
        answered = {1 - bits.constant: other, bits.constant: bits.everything ^ other}

        def share(part: int, whole: int) -> float:
            return (part & whole).bit_count() / whole.bit_count() if whole else 0.0

        order = (self._good, 1 - self._good)
        return [
            *(share(answered[c], bits.classes[c]) for c in order),
            *(share(bits.classes[c], answered[c]) for c in order),
            *(share(covered[1 - c], bits.classes[c]) for c in order),
        ]

    def evaluate(self, genome: System) -> Sequence[float]:
        c1, c2, c3, c4, c5, c6 = self.components(genome)
        merit = self.w1 * c1 + self.w2 * c2 + self.w3 * c3 + self.w4 * c4
        f1 = merit / (1 + self.w5 * c5 + self.w6 * c6)
        f2 = merit + 1 / (1 + self.w5 * c5) + 1 / (1 + self.w6 * c6)
        return (-(self.lambda_ * f1 + (1 - self.lambda_) * f2),)  # equation 2

    def violation(self, genome: System) -> float:
        return max(
            0,
            len(genome) - self.max_rules,
            max(len(rule.conditions) for rule in genome) - self.max_atoms,
        )

    def random_atom(self, rng: Rng) -> Condition:
        return self.all_rows.splitter.random(
            int(rng.integers(len(self.dataset.schema.inputs))), rng
        )

    def random_rule(self, atoms: int, rng: Rng) -> Rule:
        return Rule(
            tuple(self.random_atom(rng) for _ in range(rng.integers(1, atoms + 1))),
            int(rng.integers(2)),
        )

    def sample(self, rng: Rng) -> System:
        return next(random_system(self, rng))

    def decode(self, data: Any) -> System:
        return tuple(Rule(read_conditions(conditions), label) for conditions, label in data)

    def conclude(self, front: Front[System], parallel: Parallel) -> Outcome:
        """Write the fittest system as a list. The default class's rules go first, to win."""
        bits = self.all_rows.bits
        ordered = sorted(front.genomes[0], key=lambda rule: rule.label != bits.constant)

        def answers(rules: Sequence[Rule]) -> list[int]:
            return bits.answers(
                tuple(r.conditions for r in rules), [*(r.label for r in rules), bits.constant]
            )

        wanted = answers(ordered)
        rules = simplified(
            [Rule(conjunction(c), label) for c, label in ordered],
            lambda some: answers(some) == wanted,
        )
        return selection.conclude(
            self, [selection.Candidate(self.as_model([*rules, Rule((), bits.constant)], bits))]
        )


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
        return atom.opposite(problem.dataset.schema.inputs[atom.column])
    return atom._replace(value=problem.all_rows.splitter.random(atom.column, rng).value)
