"""A family of models: a sum of steps, each on one input."""

from dataclasses import dataclass

import numpy as np

from rbfmo import Family, case, cell


@dataclass(kw_only=True, eq=False)
class Steps(Family):
    """A genome is a sorted tuple of (column, threshold). The steps' heights are solved."""

    max_steps: int = 12

    objectives = ("error", "steps")

    def sample(self, rng):
        return add_step((), self, rng)

    def evaluate(self, steps):
        return self.solve(steps)[1], len(steps)

    def violation(self, steps):
        return max(0, len(steps) - self.max_steps)

    def model(self, steps):
        (base, *heights), _ = self.solve(steps)
        terms = (
            case([(cell(column) > threshold, height)], otherwise=0)
            for (column, threshold), height in zip(steps, heights, strict=True)
        )
        return self.formula(base + sum(terms), parameters=1 + 2 * len(steps))

    def solve(self, steps):
        inputs, target = self.rows.inputs, self.rows.target
        above = [inputs[:, column] > threshold for column, threshold in steps]
        design = np.column_stack([np.ones(len(target)), *above])
        roots = np.sqrt(self.rows.counts)  # of the rows' weights
        heights = np.linalg.lstsq(design * roots[:, None], target * roots)[0]
        return heights, np.sqrt(self.rows.mean((design @ heights - target) ** 2))


def add_step(steps, family, rng):
    row, column = map(int, rng.integers(family.rows.inputs.shape))
    threshold = float(family.rows.inputs[row, column])
    return steps if np.isnan(threshold) else tuple(sorted({*steps, (column, threshold)}))


def drop_step(steps, family, rng):
    place = rng.integers(len(steps) or 1)
    return steps[:place] + steps[place + 1 :]


def move_step(steps, family, rng):
    return add_step(drop_step(steps, family, rng), family, rng)
