"""A whole study in one call."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from surrogate.errors import TuningError
from surrogate.goals import Limits
from surrogate.proposer import Method
from surrogate.result import Result
from surrogate.space import Dimension, Params
from surrogate.study import Study


def minimize(
    objective: Callable[..., Any],
    space: Mapping[str, Dimension],
    budget: int = 60,
    *,
    objectives: Mapping[str, str] | None = None,
    constraints: Limits | None = None,
    seed: int = 0,
    method: Method | None = None,
    start: Params | None = None,
    path: str | Path | None = None,
) -> Result:
    """Call `objective(params)` at most `budget` times, and return the best settings or front.

    An objective with a parameter called `seed` gets a new one in each call, and the winner is
    confirmed on fresh ones. See `Study` for the other arguments.
    """
    seeded = "seed" in inspect.signature(objective).parameters
    study = Study(
        space,
        budget,
        objectives=objectives,
        constraints=constraints,
        seed=seed,
        method=method,
        start=start,
        seeded=seeded,
        path=path,
    )
    failure = None
    try:
        while trials := study.ask():
            outcome: Any
            try:
                outcome = objective(
                    dict(trials[0].params), **({"seed": trials[0].seed} if seeded else {})
                )
            except Exception as error:
                outcome = failure = error
            study.tell(trials[0], outcome)
        return study.result()
    except TuningError as error:
        raise error from failure  # with the objective's own traceback
