"""`RuleClassifier` on German credit with its costs, against CART on the same folds; its speed."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import (
    main,
    on_all_cores,
    search,
    show,
    timed,
    with_peak_memory,
)
from rbfmo import RuleClassifier
from rbfmo.evolution.engines.processes import Processes

LEAVES = (4, 8, 16)


def one_fold(
    frame: pd.DataFrame, train: Any, test: Any, weights: dict[str, float]
) -> dict[str, float]:
    """`weights` is the cost of an error on each class; 1 if it is not listed."""
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    error_costs = y.iloc[test].map(lambda label: weights.get(label, 1))
    costs = {truth: dict.fromkeys(set(y) - {truth}, cost) for truth, cost in weights.items()}
    ours, seconds = timed(
        RuleClassifier(costs=costs, random_state=0).fit, X.iloc[train], y.iloc[train]
    )
    answers = {"ours": ours.predict(X.iloc[test])}
    dummies = pd.get_dummies(X).astype(float)
    for leaves in LEAVES:
        tree = DecisionTreeClassifier(
            max_leaf_nodes=leaves, class_weight=weights or None, random_state=0
        )
        answers[f"CART {leaves}"] = tree.fit(dummies.iloc[train], y.iloc[train]).predict(
            dummies.iloc[test]
        )
    errors = {
        name: float(np.mean((answer != y.iloc[test]) * error_costs))
        for name, answer in answers.items()
    }
    return {**errors, "conditions": ours.model_.conditions, "fit s": seconds}


def cross_validate(
    frame: pd.DataFrame, repeats: int, weights: dict[str, float]
) -> dict[str, float]:
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0).split(
        frame, frame.iloc[:, -1]
    )
    results = pd.DataFrame(on_all_cores(one_fold, [(frame, *fold, weights) for fold in folds]))
    return {**results.mean().to_dict(), "slowest fit s": results["fit s"].max()}


def german_credit(_: Path) -> None:
    frame = pd.read_csv(str(files("rbfmo.data") / "bundled/german_credit.csv"))
    show([cross_validate(frame, 5, {"bad": 5, "good": 1})])


def planted(rows: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    X = (
        pd.DataFrame(rng.random((rows, 16)))
        .add_prefix("x")
        .assign(**{f"c{n}": rng.choice(list("pqrst"), rows) for n in range(4)})
    )
    truth = (
        ((X["x0"] > 0.6) & X["c0"].isin(["p", "q"]))
        | ((X["x1"] <= 0.3) & (X["x2"] > 0.5))
        | (X["x3"] > 0.9)
    )
    ours, seconds = timed(RuleClassifier(random_state=0).fit, X, truth ^ (rng.random(rows) < 0.05))
    agreement = float(np.mean(ours.predict(X) == truth))
    return {
        "rows": rows,
        "conditions (5 planted)": ours.model_.conditions,
        "agreement with the truth": agreement,
        "fit s": seconds,
    }


def speed(_: Path) -> None:
    show(
        [
            {**row, "peak MB": memory}
            for row, memory in (with_peak_memory(planted, n) for n in (2_000, 100_000))
        ]
    )

    def ten_folds(count: int) -> None:
        search("experiment=rules_paper").run(Processes(count))

    show(
        [
            {"workers": count, "the paper's EA and its ten folds, s": timed(ten_folds, count)[1]}
            for count in (1, 2)
        ]
    )


if __name__ == "__main__":
    main(__doc__, {"german_credit": german_credit, "speed": speed}, data=True)
