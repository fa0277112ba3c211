"""The genome and the fitness of the tuning paper (section 3)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt, TypeAdapter

from rbfmo.config.parts import Probability
from rbfmo.errors import UserError
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.family import RuleFamily
from rbfmo.families.rules.model import RuleModel
from rbfmo.families.rules.polish import simplified
from rbfmo.families.rules.rule import Rule, conjunction
from rbfmo.learning.tasks import class_index

Rng = np.random.Generator
System = tuple[Rule, ...]  # unordered, and each rule has its own class
_GENOME = TypeAdapter(System)


@dataclass(kw_only=True, eq=False)
class RuleSystems(RuleFamily[System]):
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
        if len(self.task.labels) != 2:
            raise UserError(
                f"data.target: the paper's fitness needs two classes; got {len(self.task.labels)}"
            )
        bits = self.training.bits
        commoner = int(np.argmax(bits.counts(bits.everything)))
        self._good = (
            commoner
            if self.good is None
            else class_index(self.good, self.task.labels, "problem.good")
        )
        self.objectives = ("negative_fitness",)
        self.reference = (0.0,)

    @property
    def population(self) -> int:
        return 10  # Table 3

    @property
    def generations(self) -> int:
        return 200

    def components(self, system: System) -> list[float]:
        """C1 to C6: recall, precision and contradiction, each for good and then for bad."""
        bits = self.training.bits
        covered = [0, 0]
        for rule in system:
            covered[rule.label] |= bits.meeting(rule.conditions)
        # A conflict, or no rule at all, gives the class of least expected cost.
        other = covered[1 - bits.constant] & ~covered[bits.constant]
        answered = {1 - bits.constant: other, bits.constant: bits.everything ^ other}

        def share(part: int, whole: int) -> float:
            return bits.weight(part & whole) / bits.weight(whole) if whole else 0.0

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
        return self.training.splitter.random(int(rng.integers(len(self.schema.inputs))), rng)

    def random_rule(self, atoms: int, rng: Rng) -> Rule:
        return Rule(
            tuple(self.random_atom(rng) for _ in range(rng.integers(1, atoms + 1))),
            int(rng.integers(2)),
        )

    def sample(self, rng: Rng) -> System:
        return (self.random_rule(self.max_atoms, rng),)

    def decode(self, data: Any) -> System:
        return _GENOME.validate_python(data)

    def constant(self) -> None:
        """The paper's result is the fittest system, however it compares."""

    def model(self, genome: System) -> RuleModel:
        """Write the system as a list. The default class's rules go first, to win."""
        bits = self.training.bits
        ordered = sorted(genome, key=lambda rule: rule.label != bits.constant)

        def answers(rules: Sequence[Rule]) -> list[int]:
            return bits.answers(
                tuple(r.conditions for r in rules), [*(r.label for r in rules), bits.constant]
            )

        wanted = answers(ordered)
        rules = simplified(
            [Rule(conjunction(c), label) for c, label in ordered],
            lambda some: answers(some) == wanted,
        )
        return self.as_model([*rules, Rule((), bits.constant)])
