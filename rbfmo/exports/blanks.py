"""The mean over what blank cells could have been, as formulas: see `data/stand_ins.py`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import mul

from rbfmo.data.stand_ins import MAX_COMBINATIONS, MULTIPLIER, StandIns
from rbfmo.exports.expression import Term, apply, case, cell, substituted

STEP = apply("step")


@dataclass(frozen=True)
class Average:
    """Each summand is added up over `STEP` = 0, 1, ..., `steps` - 1. The sums are the totals."""

    summands: Sequence[Term] = ()
    steps: Term = 0.0
    most_steps: int = 0


def averaged(terms: Sequence[Term], stand_ins: StandIns) -> tuple[Average, Sequence[Term]]:
    """Return what must be added up, and the terms' means as formulas in its totals."""
    if not stand_ins:
        return Average(), terms
    columns = sorted(stand_ins)
    blank = [apply("missing", cell(column)) for column in columns]
    # The combinations of the blanks before each column, and last those of all.
    counts = (case([(b, len(stand_ins[n]))], 1.0) for n, b in zip(columns, blank, strict=True))
    before = list(accumulate(counts, mul, initial=1.0))
    most = prod(len(stand_ins[column]) for column in columns)
    sampled = apply(">", before[-1], MAX_COMBINATIONS)
    filled: dict[int, Term] = {}
    weight: Term = 1.0
    point: Term = STEP  # of the lattice
    for column, is_blank, stride in zip(columns, blank, before, strict=False):
        values, shares = zip(*stand_ins[column], strict=True)
        index: Term = apply("mod", apply("floor", STEP / stride), len(values))
        weight = weight * case([(is_blank, apply("pick", index, *shares))], 1.0)
        if most > MAX_COMBINATIONS:
            bounds = accumulate(shares[:-1])
            on_lattice = sum((point + 0.5) / MAX_COMBINATIONS > bound for bound in bounds)
            index = case([(sampled, on_lattice)], index)
            point = apply("mod", point * case([(is_blank, MULTIPLIER)], 1.0), MAX_COMBINATIONS)
        filled[column] = case([(is_blank, apply("pick", index, *values))], cell(column))
    if most > MAX_COMBINATIONS:
        weight = case([(sampled, 1 / MAX_COMBINATIONS)], weight)
    average = Average(
        [weight * term for term in substituted(terms, filled)],
        apply("clip", before[-1], 1, MAX_COMBINATIONS),
        min(most, MAX_COMBINATIONS),
    )
    return average, [apply("total", n) for n in range(len(terms))]
