"""From fitted rule lists to the front's table and the recommendation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbfmo.data.columns import Array
from rbfmo.data.dataset import Rows
from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.rules.model import RuleModel

if TYPE_CHECKING:
    from rbfmo.rules.problem import ClassProblem


@dataclass(frozen=True)
class Candidate:
    model: RuleModel
    held_out: Rows | None = None
    answers: NDArray[np.intp] | None = None  # for `held_out`, before the list had seen those rows


def conclude(problem: ClassProblem[Any], candidates: Sequence[Candidate]) -> Outcome:
    train = problem.dataset.train
    front: list[Candidate] = []
    row_costs: list[Array] = []
    measured = [(candidate, problem.row_costs(candidate.model, train)) for candidate in candidates]
    for candidate, costs in sorted(
        measured, key=lambda pair: (pair[0].model.conditions, pair[1].mean())
    ):
        if not front or costs.mean() < row_costs[-1].mean():
            front.append(candidate)
            row_costs.append(costs)
    penalised = _penalised(problem, [candidate.model for candidate in front], row_costs)
    rows = [
        {**_row(problem, candidate, float(costs.mean())), "selection_error": error}
        for candidate, costs, error in zip(front, row_costs, penalised, strict=True)
    ]
    chosen = int(np.argmin(penalised))
    best, metrics = front[chosen], dict(rows[chosen])
    table = pd.DataFrame(rows).assign(recommended=np.arange(len(rows)) == chosen)
    metrics["constant_error"] = problem.all_rows.bits.cost(())
    text = f"Mean cost per row: {metrics['train_error']:.4g} in training"
    if best.held_out is None:
        del metrics["validation_error"]
    else:
        text += f", {metrics['validation_error']:.4g} held out"
    if (test := problem.dataset.test) is not None:
        metrics["test_error"] = float(problem.row_costs(best.model, test).mean())
        text += f", {metrics['test_error']:.4g} on the {len(test):,} test rows"
    text += (
        f". Always answering {problem.labels[problem.all_rows.bits.constant]} costs "
        f"{metrics['constant_error']:.4g}.\n"
        "The first rule that a row meets decides it. A missing cell meets no condition."
    )
    score = metrics.get("validation_error", metrics["train_error"])
    rules = Section("Recommended rules", text, rule_table(best))
    return Outcome(table, score, [candidate.model for candidate in front], chosen, metrics, [rules])


def _penalised(
    problem: ClassProblem[Any], models: Sequence[RuleModel], row_costs: Sequence[Array]
) -> list[float]:
    """Training cost plus what each condition could have gained by luck. The least is recommended.

    A holdout cannot choose the size: neighbours differ by less than its own error. So a condition
    pays twice the search's charge, and a standard error times the share of the avoidable cost that
    no list removes. That share is near 0 on clean data, where long lists are right.
    """
    training = problem.all_rows
    floor = problem.costs_matrix.min(axis=1)[training.truth].mean()
    noise = (row_costs[-1].mean() - floor) / (training.bits.cost(()) - floor or 1.0)
    penalised = []
    for model, costs in zip(models, row_costs, strict=True):
        charges = sum(training.splitter.charge(c) for rule in model.rules for c in rule.conditions)
        luck = noise * costs.std() / np.sqrt(len(costs)) * model.conditions
        penalised.append(float(costs.mean() + 2 * charges / len(costs) + luck))
    return penalised


def _row(problem: ClassProblem[Any], candidate: Candidate, train_error: float) -> dict[str, float]:
    validation = np.nan
    if candidate.held_out is not None:
        validation = float(
            problem.costs_matrix[candidate.held_out.target.astype(int), candidate.answers].mean()
        )
    model = candidate.model
    return {
        "rules": len(model.rules) - 1,
        "conditions": model.conditions,
        "train_error": train_error,
        "validation_error": validation,
    }


def rule_table(candidate: Candidate) -> pd.DataFrame:
    model = candidate.model
    table = pd.DataFrame({
        "rule": np.arange(len(model.rules)) + 1,
        "if": model.premises(),
        "then": [str(model.classes[rule.label]) for rule in model.rules],
        "support": model.counts.sum(axis=1),
    })  # fmt: skip
    if (held_out := candidate.held_out) is not None:
        hits = pd.Series(candidate.answers == held_out.target).groupby(
            model.deciding_rule(held_out.inputs)
        )
        table["held-out hits"] = hits.agg(lambda hit: f"{hit.mean():.0%} of {len(hit)}").reindex(
            table.index, fill_value=""
        )
    return table
