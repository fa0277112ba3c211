"""From the search's front to fitted models, their errors, and the recommendation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbfmo.data.dataset import Rows
from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.evolution.problem import Parallel
from rbfmo.rbf.descent import EXACT, adapt_penalties, descend
from rbfmo.rbf.fit import Fit
from rbfmo.rbf.model import NetworkModel
from rbfmo.rbf.network import Array, Network

if TYPE_CHECKING:
    from rbfmo.rbf.problem import NetworkProblem

_SIZE_STEP = 0.97  # of sizes closer than this, only the larger is fitted


@dataclass(frozen=True)
class Candidate:
    model: NetworkModel
    train_error: float
    validation_error: float  # on the held-out rows, before they joined the fit
    selection_error: float
    losses: Array  # squared errors on rows that a fit did not see, to judge the noise


def conclude(problem: NetworkProblem, networks: Sequence[Network], parallel: Parallel) -> Outcome:
    # The linear model goes last, and large networks first, which keeps workers evenly busy.
    linear = replace(problem.empty, linear=tuple(range(len(problem.features))))
    kept = _thinned(networks) if problem.size == "parameters" else networks[::-1]
    *candidates, baseline = parallel(assess, [*kept, linear])
    candidates.reverse()
    chosen = recommend(candidates)
    table = pd.DataFrame(_row(problem, candidate) for candidate in candidates)
    table["recommended"] = table.index == chosen
    best = candidates[chosen]
    metrics = {name: float(value) for name, value in _row(problem, best).items()}
    metrics["linear_validation_error"] = baseline.validation_error
    text = _verdict(problem, best, baseline)
    if (test := problem.dataset.test) is not None:
        rmse = float(np.sqrt(np.mean((test.target - best.model.output(test.inputs)) ** 2)))
        metrics |= {"test_error": rmse / problem.target_scale, "test_rmse": rmse}
        text += (
            f"\nOn the {len(test):,} test rows, which played no part: "
            f"NRMSE {metrics['test_error']:.4g}, RMSE {rmse:.4g}."
        )
    models = [candidate.model for candidate in candidates]
    return Outcome(
        table, best.validation_error, models, chosen, metrics, [Section("Recommended model", text)]
    )


def assess(problem: NetworkProblem, network: Network) -> Candidate:
    """Measure a network on the held-out rows, and then fit it to those too."""
    if problem.regularise and not network.units:
        network = adapt_penalties(Fit(network, problem.rows)).network
    fit = Fit(network, problem.rows)
    losses = squared_errors(problem, problem.as_model(fit), problem.held_out)
    validation = selection = float(np.sqrt(losses.mean()))
    if len(problem.final) > len(problem.rows):
        fit = Fit(network, problem.as_sample(problem.final))
        many_rows = len(problem.final) > 3_000
        for _ in range((1 if many_rows else 2) if problem.refit else 0):
            fit = descend(
                adapt_penalties(fit) if problem.regularise else fit, 5 if many_rows else 8, 1e-3
            )[0]
        if problem.regularise and problem.dataset.train.groups is None:
            # The holdout is honest but small. Leave-one-out uses every row, but the search has
            # seen most of them. Together they rank models better than either does alone.
            losses = fit.left_out_residual**2
            selection = float(np.sqrt(validation * np.sqrt(losses.mean())))
    return Candidate(problem.as_model(fit), fit.error, validation, selection, losses)


def squared_errors(problem: NetworkProblem, model: NetworkModel, rows: Rows) -> Array:
    return ((rows.target - model.output(rows.inputs)) / problem.target_scale) ** 2


def recommend(candidates: Sequence[Candidate]) -> int:
    """The smallest model within one standard error of the best."""
    best = min(candidates, key=lambda candidate: candidate.selection_error)

    def as_good(other: Candidate) -> bool:
        # The paired spread is usually the smaller, but one wild prediction would make it huge.
        spread = min(np.std(other.losses - best.losses), np.std(best.losses))
        noise = spread / np.sqrt(len(best.losses)) / (best.losses.mean() or 1.0)
        return bool(other.selection_error <= best.selection_error * np.sqrt(1 + noise) + EXACT)

    return next(index for index, candidate in enumerate(candidates) if as_good(candidate))


def _thinned(networks: Sequence[Network]) -> list[Network]:
    kept = [networks[-1]]
    for network in reversed(networks[:-1]):
        if network.parameters <= _SIZE_STEP * kept[-1].parameters:
            kept.append(network)
    return kept


def _row(problem: NetworkProblem, candidate: Candidate) -> dict[str, float]:
    return {
        "units": len(candidate.model.network.units),
        "parameters": candidate.model.network.parameters,
        "train_error": candidate.train_error,
        "validation_error": candidate.validation_error,
        "validation_rmse": candidate.validation_error * problem.target_scale,
        "selection_error": candidate.selection_error,
    }


def _verdict(problem: NetworkProblem, best: Candidate, linear: Candidate) -> str:
    network, error = best.model.network, best.validation_error
    text = (
        f"{len(network.units)} units, {network.parameters} parameters: "
        "the smallest that is as good as the best, within noise.\n"
        f"Validation NRMSE {error:.4g}, which is an RMSE of {error * problem.target_scale:.4g} in "
        f"{best.model.schema.target.name}. "
        f"A linear model has NRMSE {linear.validation_error:.4g}."
    )
    return (
        text
        if error < 0.97 * min(linear.validation_error, 1)
        else f"{text} A network gains little or nothing here."
    )
