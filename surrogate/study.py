"""Ask and tell: the budget, the record of trials, and the recommendation."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from surrogate.errors import TuningError, require_torch
from surrogate.methods import Iterated
from surrogate.proposer import Evidence, Method
from surrogate.result import Confirmation, Result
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
    trials confirm the winner and `start` on fresh seeds.
    """

    def __init__(
        self,
        space: Mapping[str, Dimension],
        budget: int,
        *,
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
        self._seed, self._start = seed, start
        self._proposer = (method or Iterated()).start(self.space, seed)
        self._journal = Journal(Path(path), self.space) if path else None
        self._past = self._journal.open() if self._journal else []
        self.trials = list({trial.number: trial for trial in self._past}.values())
        self._told = bool(self._past) and not self._past[-1].pending  # since the last proposal
        self._abandoned = [trial for trial in self.trials if trial.pending]
        repeats = min(_MAX_CONFIRMATIONS, max(2, budget // 12)) if seeded and budget >= 12 else 0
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
        if len(asked) < count and len(self.trials) < self.budget:
            self._replay()
        while len(asked) < count and len(self.trials) < self.budget and (trial := self._next()):
            self._record(trial)
            asked.append(trial)
        return asked

    def tell(self, trial: Trial, outcome: Any) -> None:
        """`outcome` is a number, or the exception that the objective raised."""
        if not self.trials[trial.number].pending:
            raise TuningError(f"trial {trial.number} already has a result")
        if isinstance(outcome, BaseException):
            return self._record(replace(trial, error=f"{type(outcome).__name__}: {outcome}"))
        try:
            value = float(outcome)
        except (TypeError, ValueError):
            value = math.nan
        if math.isfinite(value):
            return self._record(replace(trial, value=value))
        return self._record(
            replace(trial, error=f"the objective returned {outcome!r}, not a finite number")
        )

    def result(self) -> Result:
        self._refuse_if_broken(at_end=True)
        params, value, how = self._recommend()
        confirmation = Confirmation.of(self._last_confirmations())
        lines = [f"Value: {value:.5g}, {how}."]
        if confirmation:
            params, value = self._last_confirmations()[0].params, confirmation.best.mean
            lines = [
                f"The search's best, on {confirmation.seeds} fresh seeds: "
                f"{confirmation.best} (mean ± standard error)."
            ]
        if confirmation and confirmation.start and self._start is not None:
            lines.append(
                f"Starting settings, on the same seeds: {confirmation.start}. Gain: "
                f"{confirmation.gain}."
            )
            if not confirmation.gained:
                lines.append("Tuning gained nothing that these seeds can show.")
            if confirmation.start.mean <= value:
                params, value = self._start, confirmation.start.mean
                lines.append("The starting settings are kept.")
        elif params == self._start:
            lines.append("Tuning gained nothing: these are the starting settings.")
        lines.insert(0, f"Best settings: {_spelled(params) or 'those of the start'}")
        if facts := self._proposer.facts:
            lines.append(", ".join(f"{name} = {figure:.4f}" for name, figure in facts.items()))
        penalties = sum(t.value is not None for t in self._searching()) - len(self.observed)
        if failed := sum(trial.error is not None for trial in self.trials) + penalties:
            lines.append(f"{failed} of {len(self.trials)} trials failed.")
        return Result(dict(params), value, list(self.trials), confirmation, facts, "\n".join(lines))

    @property
    def observed(self) -> list[Trial]:
        """The trials that the model learns from."""
        trials = self._searching()
        return [
            t for t, value in zip(trials, _usable(trials), strict=True) if not math.isnan(value)
        ]

    def model(self) -> Ensemble:
        from surrogate.ensemble import fitted_ensemble

        evidence = self._evidence()
        return fitted_ensemble(evidence.points, evidence.values, self._seed)

    def _recommend(self) -> tuple[Params, float, str]:
        """Under noise the lowest result is mostly the luckiest, so the model chooses."""
        observed = self.observed
        evidence = self._evidence()
        values = evidence.values
        # A rough surface looks like noise to the model. Only a repeat that differs is evidence.
        least = _SAME * np.median(np.abs(values - np.median(values)))
        if len(values) < 4 or all(abs(values[a] - values[b]) <= least for a, b in evidence.repeats):
            index = int(np.argmin(values))
            return observed[index].params, float(values[index]), "as observed"
        model = self.model()
        values = model.unwarp(model.denoised(evidence.repeats))
        index = int(np.argmin(values))
        return (
            observed[index].params,
            float(values[index]),
            "as the model estimates it, since results are noisy",
        )

    def _next(self) -> Trial | None:
        number, confirming = len(self.trials), self._last_confirmations()
        seed = int(np.random.SeedSequence([self._seed, number]).generate_state(1)[0] >> 1)
        extended = len(confirming) == len(self._confirmations) and self._evidence().remaining > 0
        if not confirming or extended:
            if number == 0 and self._start is not None and self._start in self.space:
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
        return Trial(
            number, confirming[0].params if confirming else self._recommend()[0], role, seed
        )

    def _searching(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.role.startswith("confirm")]

    def _last_confirmations(self) -> list[Trial]:
        """Earlier ones are from before the budget was raised, and may be of another winner."""
        searching = self._searching()
        return self.trials[searching[-1].number + 1 :] if searching else []

    def _evidence(self) -> Evidence:
        trials = self._searching()
        points = self.space.encode([trial.params for trial in trials])
        values = _usable(trials)
        pending = np.array([trial.pending for trial in trials], bool)
        known = ~np.isnan(values)
        remaining = self.budget - len(self.trials) - len(self._confirmations)
        roles = [trial.role for trial in trials]
        return Evidence(
            points[known],
            values[known],
            points[~known & ~pending],
            points[pending],
            roles,
            remaining,
        )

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
            if trial.number == len(self.trials) and not trial.role.startswith("confirm"):
                self._next()
            self.trials[trial.number : trial.number + 1] = [trial]

    def _refuse_if_broken(self, *, at_end: bool = False) -> None:
        errors = [trial.error for trial in self.trials if trial.error]
        if not self.observed and (at_end or len(errors) >= _FIRST_TRIALS):
            raise TuningError(
                f"all {len(errors)} trials so far failed. The last: {errors[-1]}"
                if errors
                else "no trial has finished"
            )


def _usable(trials: Sequence[Trial]) -> Array:
    """The results, with NaN for failures and for penalties, which no model could fit."""
    values = np.array([math.nan if trial.value is None else trial.value for trial in trials])
    ordered = np.sort(values[~np.isnan(values)])
    below = np.maximum(np.maximum.accumulate(np.abs(ordered)), 1.0)[:-1]
    penalties = ordered[1:][ordered[1:] / _PENALTY > below]
    return np.where(values >= penalties.min(initial=np.inf), np.nan, values)


def _spelled(params: Params) -> str:
    return " ".join(
        f"{name}={value:.5g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in params.items()
    )
