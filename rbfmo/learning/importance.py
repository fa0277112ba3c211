"""How much a model relies on each of its inputs."""

import numpy as np

from rbfmo.data.dataset import Rows
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Numbers

_ROWS, _FEWEST_ROWS, _CELLS = 256, 16, 1_000_000


def effects(model: Model, rows: Rows) -> dict[int, float]:
    """The deviation of the output that is due to each input in use, the largest first.

    It is the root of Sobol's total effect, by Jansen's estimator: half the mean squared change when
    the cell is that of another row.
    """
    task, used = model.task, sorted(model.used_inputs)
    assert isinstance(task, Numbers)
    count = np.clip(_CELLS // (len(used) * rows.inputs.shape[1] + 1), _FEWEST_ROWS, _ROWS)
    own, other = rows.inputs[np.random.default_rng(0).integers(len(rows), size=(2, count))]
    changed = np.tile(own, (len(used) + 1, 1, 1))
    changed[np.arange(len(used)), :, used] = other[:, used].T
    outputs = task.linked(model.predict_encoded(np.concatenate(changed))).reshape(-1, count)
    sizes = np.sqrt(np.mean((outputs[:-1] - outputs[-1]) ** 2, axis=1) / 2)
    return dict(sorted(zip(used, sizes.tolist(), strict=True), key=lambda pair: -pair[1]))
