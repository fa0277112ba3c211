"""Steps 1 to 3 of "An optimisation methodology for multi parameter heuristics"."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from surrogate.descent import descend, one_thread
from surrogate.designs import DESIGNS, sobol
from surrogate.proposer import Evidence
from surrogate.settings import PaperSettings
from surrogate.space import Array, Space

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "tanh": torch.tanh,
    "logistic": torch.sigmoid,
    "gaussian": lambda z: torch.exp(-z * z),
    "linear": lambda z: z,
}
_HELD_OUT = 0.2
_MIN_POINTS = 5
_WEIGHT_DECAY = 1e-3  # on the summed squared error; without any, the weights grow without bound


class Mlp(torch.nn.Module):
    """Equation 1, with biases."""

    def __init__(self, inputs: int, settings: PaperSettings, rng: np.random.Generator) -> None:
        super().__init__()

        def layer(*shape: int) -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.as_tensor(rng.normal(0, shape[0] ** -0.5, shape)))

        self.W, self.b = layer(inputs, settings.hidden), layer(settings.hidden)
        self.V, self.c = layer(settings.hidden), layer(1)
        self.f_h, self.f_o = (
            _ACTIVATIONS[settings.activation],
            _ACTIVATIONS[settings.output_activation],
        )

    def forward(self, g: Tensor) -> Tensor:
        return self.f_o(self.f_h(g @ self.W + self.b) @ self.V + self.c)

    def fit(self, x: Tensor, y: Tensor) -> None:
        optimiser = torch.optim.LBFGS(
            self.parameters(), max_iter=300, history_size=20, line_search_fn="strong_wolfe"
        )

        def loss() -> Tensor:
            optimiser.zero_grad()
            value = (self(x) - y).square().sum() + _WEIGHT_DECAY * (
                self.W.square().sum() + self.V.square().sum()
            )
            value.backward()
            return value

        optimiser.step(loss)  # type: ignore[no-untyped-call]

    def r2(self, x: Tensor, y: Tensor) -> float:
        with torch.no_grad():
            return 1 - float((self(x) - y).square().sum()) / (
                float((y - y.mean()).square().sum()) or 1.0
            )


class PaperProposer:
    def __init__(self, settings: PaperSettings, space: Space, seed: int) -> None:
        self._settings, self._space, self._seed = settings, space, seed
        self._samples = settings.samples
        self._queue: list[Array] = []
        self._ends: Array | None = None
        self.facts: dict[str, float] = {}

    def propose(self, evidence: Evidence) -> tuple[Array, str] | None:
        descended = evidence.roles.count("descent")
        descents = min(self._settings.descents, (len(evidence.roles) + evidence.remaining) // 2)
        spare = 0 if descended else evidence.remaining - descents
        if self._samples is None:
            self._samples = max(1, evidence.roles.count("design") + spare)
        if spare > 0 and (self._queue or self._fill_queue(evidence, self._samples, spare)):
            return self._queue.pop(0), "design"
        if self._ends is None:
            if len(evidence.pending) and not descended:
                return None
            network = self._fit(evidence) if len(evidence.values) >= _MIN_POINTS else None
            poor = network is None or self.facts["r2_held_out"] < self._settings.min_r2
            if poor and spare > 0:
                self._samples *= 2
                if self._fill_queue(evidence, self._samples, spare):
                    return self._queue.pop(0), "design"
            if network is None:
                return None
            self._ends = self._descend(network, descents)
        return (self._ends[descended], "descent") if descended < len(self._ends) else None

    def _fill_queue(self, evidence: Evidence, samples: int, spare: int) -> bool:
        points = DESIGNS[self._settings.design](self._space, samples, self._seed)
        # A grid that would leave axes out.
        if len(np.unique(points, axis=0)) <= 2 ** (len(self._space) - 1):
            points = sobol(self._space, samples, self._seed)
        # Shuffled, so that a grid which the budget cuts short still covers the space.
        shuffled = np.random.default_rng(self._seed).permutation(np.unique(points, axis=0))
        self._queue = [point for point in shuffled if evidence.is_new(point)][:spare]
        return bool(self._queue)

    def _fit(self, evidence: Evidence) -> Mlp:
        rng = np.random.default_rng(self._seed)
        values = (evidence.values - evidence.values.min()) / (np.ptp(evidence.values) or 1.0)
        positive = self._settings.output_activation in ("logistic", "gaussian")
        x, y = (
            torch.as_tensor(evidence.points),
            torch.as_tensor(values if positive else 2 * values - 1),
        )
        held, kept = np.split(rng.permutation(len(y)), [max(2, round(_HELD_OUT * len(y)))])
        network = Mlp(self._space.width, self._settings, rng)
        with one_thread():
            network.fit(x[kept], y[kept])
        self.facts = {
            "r2_training": network.r2(x[kept], y[kept]),
            "r2_held_out": network.r2(x[held], y[held]),
        }
        return network

    def _descend(self, network: Mlp, count: int) -> Array:
        space = self._space
        starts = space.spread(np.random.default_rng(self._seed).random((count, len(space))))
        low, high = np.where(space.numeric, -1, starts), np.where(space.numeric, 1, starts)
        with one_thread():
            return space.snap(descend(network, starts, low, high, steps=200, first_step=0.05))
