"""`hydra/sweeper=surrogate`. Registered here, not in conf/, so that any Hydra app finds it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf


@dataclass
class PaperConf:
    design: str = "grid"
    samples: int | None = None
    hidden: int = 9
    activation: str = "tanh"
    output_activation: str = "linear"
    min_r2: float = 0.9
    descents: int = 10


@dataclass
class SurrogateConf:
    _target_: str = f"{__name__}.SurrogateSweeper"
    budget: int = 60
    seed: int = 0
    method: str = "iterated"  # or paper
    paper: PaperConf = field(default_factory=PaperConf)
    batch: int | None = None  # trials at a time; default: the launcher's n_jobs
    seed_key: str | None = "seed"  # the app's own seed, if it has one
    params: dict[str, str] | None = None
    objectives: Any = None  # such as {loss: min, speed: max}, for a task that returns several
    constraints: Any = None  # such as {memory: {max: 8}}
    when: Any = None  # such as {momentum: {optimiser: sgd}}


ConfigStore.instance().store(
    group="hydra/sweeper", name="surrogate", node=SurrogateConf, provider="surrogate"
)


class SurrogateSweeper(Sweeper):
    def __init__(self, method: str, paper: Any, **settings: Any) -> None:
        from surrogate import Iterated, Paper, TuningError
        from surrogate.errors import require_torch
        from surrogate.sweeper import Tuning

        with _one_line_errors():
            require_torch()
            methods = {"iterated": Iterated(), "paper": Paper(**paper)}
            if method not in methods:
                raise TuningError(
                    f"hydra.sweeper.method: got {method!r}; allowed: {', '.join(methods)}"
                )
            plain: Any = OmegaConf.to_container(OmegaConf.create(settings), resolve=True)
            plain |= {name: plain[name] or {} for name in ("params", "when")}
            self._tuning = Tuning(method=methods[method], **plain)  # type: ignore[arg-type]

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._app = (hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> None:
        with _one_line_errors():
            self._tuning.run(*self._app, arguments)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    from surrogate import TuningError

    try:
        yield
    except TuningError as error:
        raise SystemExit(f"error: {error}") from None
