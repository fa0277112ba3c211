"""What all the searches agree on, as a lesson for the final models.

The mean of several searches' models errs less than any of them, since each has fitted other noise.
"""

from collections.abc import Sequence

import numpy as np

from rbfmo.data.dataset import Rows
from rbfmo.learning.candidates import Front, peers
from rbfmo.learning.made_up import Lesson, rows_between
from rbfmo.learning.tasks import Numbers

_ROWS = 1_200
_WEIGHT = 3.0  # of a lesson on which all teachers agree, over that of the real rows


def lesson(rows: Rows, fronts: Sequence[Front], seed: int) -> Lesson:
    """The first front is that of the search on all `rows`."""
    teachers = [model for front in fronts for model in peers(front, len(rows))]
    used = sorted(set().union(*(teacher.used_inputs for teacher in teachers)))
    inputs, weights = rows_between(rows, used, _ROWS, seed)
    answers = np.array([teacher.expected(inputs) for teacher in teachers])
    if isinstance(task := teachers[0].task, Numbers):
        misses = task.linked(teachers[0].predict_encoded(rows.inputs)) - task.linked(rows.target)
        spread, noise = task.linked(answers).var(axis=0), rows.mean(misses**2) + 1e-100
    else:
        spread, noise = answers.var(axis=0) / answers.mean(axis=0), 1.0
    # Where the teachers differ by more than the noise, a pupil would spend itself on their guesses.
    # So a model that is exact stays so.
    weights *= _WEIGHT * noise / (noise + spread.sum(axis=1))
    return Lesson(inputs, answers.mean(axis=0), weights)
