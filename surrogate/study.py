"""Ask and tell: the budget, the record of trials, and the recommendation."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from surrogate.errors import TuningError, require_torch
from surrogate.goals import Goals, Limits
from surrogate.methods import Iterated
from surrogate.proposer import Evidence, Method, Proposer
from surrogate.result import Result, front_result, single_result
from surrogate.space import Array, Dimension, Params, Space
from surrogate.trials import Journal, Trial

if TYPE_CHECKING:
    from surrogate.ensemble import Ensemble

_FIRST_TRIALS = 10  # if these all fail, the objective is broken
_MAX_CONFIRMATIONS = 5
_PENALTY = 1e9  # times the size of every better result
_SAME = 1e-4  # of a typical gap between results: repeats that differ by less show no noise


class Study:
    """Minimises within `budget` trials. With `path`, they are kept there, and the study resumes.

    `start` holds the settings to beat. If `seeded`, the objective uses `trial.seed`, and the last
    trials confirm the winner and `start` on fresh seeds. With `objectives`, a result is several
    named numbers, the study looks for their front within `constraints`, and nothing is confirmed.
    """

    def __init__(
        self,
        space: Mapping[str, Dimension],
        budget: int,
        *,
        objectives: Mapping[str, str] | None = None,
        constraints: Limits | None = None,
        seed: int = 0,
        method: Method | None = None,
        start: Params | None = None,
        seeded: bool = False,
        path: str | Path | None = None,
    ) -> None:
        require_torch()
        if not isinstance(budget, int | np.integer) or budget < 1:
            raise TuningError(f"budget: got {budget!r}; allowed: whole numbers from 1")
        self.space, self.budget = Space(space), budget
        self._seed, self._start = seed, start and self.space.applicable(start)
        named = objectives is not None or constraints is not None
        self.goals = Goals(objectives, constraints) if named else None
        self._single = not self.goals or (self.goals.count == 1 and not self.goals.constraints)
        self._proposer = self._started(method or Iterated())
        self._journal = Journal(Path(path), self.space, self.goals) if path else None
        self._past = self._journal.open() if self._journal else []
        self.trials = list({trial.number: trial for trial in self._past}.values())
        self._told = bool(self._past) and not self._past[-1].pending  # since the last proposal
        self._abandoned = [trial for trial in self.trials if trial.pending]
        confirms = seeded and budget >= 12 and not named
        repeats = min(_MAX_CONFIRMATIONS, max(2, budget // 12)) if confirms else 0
        self._confirmations = (
            ["confirm_best"] if start is None else ["confirm_best", "confirm_start"]
        ) * repeats

    def ask(self, count: int = 1) -> list[Trial]:
        """Return up to `count` trials to run. Fewer come if results are needed first, and none
        once the study is over. Trials that an interruption left open come first."""
        self._refuse_if_broken()
        asked = [trial for trial in self._abandoned if self.trials[trial.number].pending][:count]
        self._abandoned = [trial for trial in self._abandoned if trial not in asked]
        if asked and self._told:  # the rest of a batch: the next one must know its results
            return asked
        if len(asked) < count and self._unspent > 0:
            self._replay()
        while len(asked) < count and self._unspent > 0 and (trial := self._next()):
            self._record(trial)
            asked.append(trial)
        return asked

    def tell(self, trial: Trial, outcome: Any) -> None:
        """`outcome` is what the objective returned, or the exception that it raised."""
        if not self.trials[trial.number].pending:
            raise TuningError(f"trial {trial.number} already has a result")
        self._record(self._ended(trial, outcome))

    def add(self, params: Params, outcome: Any) -> None:
        """Take a result that is already known. It costs no budget, and counts once however often
        it is added. As in `tell`, an exception or NaN stands for a failure."""
        dimensions = self.space.dimensions
        params = self.space.applicable({k: _plain(params[k]) for k in dimensions if k in params})
        if params not in self.space:
            needed = self.space.applicable(dict.fromkeys(dimensions) | params)
            name = next(k for k in needed if k not in params or params[k] not in dimensions[k])
            raise TuningError(f"cannot add {params}: it needs {name} within {dimensions[name]}")
        trial = self._ended(Trial(len(self.trials), params, "given", 0), outcome)
        if trial.error and not (isinstance(outcome, BaseException) or "nan" in repr(outcome)):
            raise TuningError(f"cannot add {params}: {trial.error}")
        alike = (known for known in self.trials if known.params == params)
        if not any(trial == replace(known, number=trial.number) for known in alike):
            self._record(trial)

    def result(self) -> Result:
        self._refuse_if_broken(at_end=True)
        if self.goals and not self._single:
            result = front_result(self.goals, self.trials, self.observed)
        else:
            trial, value, how = self._recommend()
            value *= float(self.goals.signs[0]) if self.goals else 1
            confirming = self._last_confirmations()
            result = single_result(self.trials, trial, value, how, confirming, self._start)
        lines = [result.summary]
        if facts := self._proposer.facts:
            lines.append(", ".join(f"{name} = {figure:.4f}" for name, figure in facts.items()))
        penalties = sum(not (t.pending or t.error) for t in self._searching()) - len(self.observed)
        if failed := sum(trial.error is not None for trial in self.trials) + penalties:
            lines.append(f"{failed} of {len(self.trials)} trials failed.")
        return replace(result, facts=facts, summary="\n".join(lines))

    @property
    def observed(self) -> list[Trial]:
        """The trials that the model learns from."""
        trials = self._searching()
        return list(compress(trials, self._usable(trials)[1]))

    def model(self) -> Ensemble:
        """Of the results as they are minimised: an objective to maximise is negated."""
        from surrogate.ensemble import fitted_ensemble

        evidence = self._evidence()
        return fitted_ensemble(evidence.points, evidence.values, self._seed)

    def importance(self, model: Ensemble | None = None) -> dict[str, dict[str, float]]:
        """Per output and setting, the share of the model's variance that involves the setting."""
        from surrogate.importance import importance

        shares = importance(model or self.model(), self.space)
        return {
            output: {name: float(np.ravel(share)[n]) for name, share in shares.items()}
            for n, output in enumerate(self.goals.names if self.goals else ["result"])
        }

    def _started(self, method: Method) -> Proposer:
        if self._single or not self.goals:
            return method.start(self.space, self._seed)
        if not isinstance(method, Iterated):
            raise TuningError("method: several objectives, or constraints, need Iterated")
        return method.start_front(self.space, self.goals, self._seed)

    @property
    def _unspent(self) -> int:
        return self.budget - sum(trial.role != "given" for trial in self.trials)

    def _ended(self, trial: Trial, outcome: Any) -> Trial:
        if isinstance(outcome, BaseException):
            return replace(trial, error=f"{type(outcome).__name__}: {outcome}")
        try:
            if self.goals:
                return replace(trial, outputs=self.goals.read(outcome))
            return replace(trial, value=_number(outcome))
        except ValueError as error:
            return replace(trial, error=str(error))

    def _recommend(self) -> tuple[Trial, float, str]:
        """Under noise the lowest result is mostly the luckiest, so the model chooses."""
        observed = self.observed
        evidence = self._evidence()
        values = evidence.values
        # A rough surface looks like noise to the model. Only a repeat that differs is evidence.
        least = _SAME * np.median(np.abs(values - np.median(values)))
        if len(values) < 4 or all(abs(values[a] - values[b]) <= least for a, b in evidence.repeats):
            index = int(np.argmin(values))
            return observed[index], float(values[index]), "as observed"
        model = self.model()
        values = model.unwarp(model.denoised(evidence.repeats))
        index = int(np.argmin(values))
        how = "as the model estimates it, since results are noisy"
        return observed[index], float(values[index]), how

    def _next(self) -> Trial | None:
        number, confirming = len(self.trials), self._last_confirmations()
        seed = int(np.random.SeedSequence([self._seed, number]).generate_state(1)[0] >> 1)
        extended = len(confirming) == len(self._confirmations) and self._evidence().remaining > 0
        if not confirming or extended:
            first = self._unspent == self.budget
            if first and self._start is not None and self._start in self.space:
                return Trial(number, dict(self._start), "start", seed)
            evidence = self._evidence()
            if evidence.remaining > 0 and (proposal := self._proposer.propose(evidence)):
                return Trial(number, self.space.decode(proposal[0][None])[0], proposal[1], seed)
            if len(evidence.pending) or not len(evidence.values):
                return None
        if len(confirming) >= len(self._confirmations):
            return None
        if (role := self._confirmations[len(confirming)]) == "confirm_start":
            return Trial(number, dict(self._start or {}), role, confirming[-1].seed)
        best = confirming[0] if confirming else self._recommend()[0]
        return Trial(number, best.params, role, seed)

    def _searching(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.role.startswith("confirm")]

    def _last_confirmations(self) -> list[Trial]:
        """Earlier ones are from before the budget was raised, and may be of another winner."""
        searching = self._searching()
        return self.trials[searching[-1].number + 1 :] if searching else []

    def _evidence(self) -> Evidence:
        trials = self._searching()
        points = self.space.encode([trial.params for trial in trials])
        values, known = self._usable(trials)
        pending = np.array([trial.pending for trial in trials], bool)
        remaining = self._unspent - len(self._confirmations)
        roles = [trial.role for trial in trials]
        return Evidence(
            points[known],
            values[known],
            points[~known & ~pending],
            points[pending],
            roles,
            remaining,
        )

    def _usable(self, trials: Sequence[Trial]) -> tuple[Array, NDArray[np.bool_]]:
        """The results to minimise, and which of them are neither failures nor penalties."""
        if self.goals:
            values = self.goals.values([trial.outputs for trial in trials])
        else:
            values = np.array([trial.value for trial in trials], float)[:, None]
        bad = [np.isnan(each) | _penalties(each, alike=not self._single) for each in values.T]
        return values[:, 0] if self._single else values, ~np.any(bad, axis=0)

    def _record(self, trial: Trial) -> None:
        if self._journal:
            self._journal.append(trial)
        self.trials[trial.number : trial.number + 1] = [trial]
        self._told = not trial.pending
        if self._past:
            self._past.append(trial)

    def _replay(self) -> None:
        """Each fit goes on from the last, so a resumed study makes its past proposals again."""
        past, self._past = self._past, []
        if past:
            self.trials = []
        for trial in past:
            if trial.number == len(self.trials) and not trial.role.startswith(("confirm", "given")):
                self._next()
            self.trials[trial.number : trial.number + 1] = [trial]

    def _refuse_if_broken(self, *, at_end: bool = False) -> None:
        errors = [t.error for t in self.trials if t.error and (at_end or t.role != "given")]
        if not self.observed and (at_end or len(errors) >= _FIRST_TRIALS):
            raise TuningError(
                f"all {len(errors)} trials so far failed. The last: {errors[-1]}"
                if errors
                else "no trial has finished"
            )


def _number(outcome: Any) -> float:
    with suppress(TypeError, ValueError):
        if math.isfinite(value := float(outcome)):
            return value
    hint = "; for several, name the objectives" * isinstance(outcome, Mapping | list | tuple)
    raise ValueError(f"the objective returned {outcome!r}, not a finite number{hint}")


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _penalties(values: Array, *, alike: bool) -> NDArray[np.bool_]:
    """Results so far above the others that no model could fit them. They must be `alike` on a
    front, where an output may well be 0 at one end and huge elsewhere."""
    ordered = np.sort(values[~np.isnan(values)])
    below = np.maximum(np.maximum.accumulate(np.abs(ordered)), 1.0)[:-1]
    least = ordered[1:][ordered[1:] / _PENALTY > below].min(initial=np.inf)
    return values >= (np.inf if alike and (values > least).any() else least)
