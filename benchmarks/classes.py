"""The three classifiers' defaults, against logistic regression, CART and boosted trees."""

import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import geometric_mean, main, on_all_cores, parts, show
from benchmarks.trees import BOOSTING, SPLITS
from rbfmo import RBFClassifier, RuleClassifier, ScorecardClassifier

GERMAN_CREDIT = Path(str(files("rbfmo.data") / "bundled/german_credit.csv"))
LEAVES = (4, 8, 16)
OURS = {"network": RBFClassifier, "scorecard": ScorecardClassifier, "rules": RuleClassifier}
_CLIP = 0.001


def negative_brier(model: Any, X: Any, y: Any) -> float:
    return -float(np.mean((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2))


def rivals(seed: int) -> dict[Any, Any]:
    """Each is tuned on folds, except the small trees, of which hindsight takes the best."""
    logistic = LogisticRegressionCV(Cs=np.logspace(-3, 3, 13), scoring="neg_log_loss", max_iter=500)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=seed)
    leaves = {"max_leaf_nodes": [2, 3, 4, 6, 8, 12, 16, 24]}
    boosting: Any = {**BOOSTING, "random_state": seed}
    sizes = {"num_leaves": [4, 24], "n_estimators": [25, 50, 100, 200, 400]}
    return {
        "logistic": make_pipeline(StandardScaler(), logistic),
        "LightGBM": GridSearchCV(
            lightgbm.LGBMClassifier(**boosting), sizes, scoring="neg_log_loss", cv=3
        ),
        "CART": GridSearchCV(tree, leaves, scoring=negative_brier),
        **{n: DecisionTreeClassifier(max_leaf_nodes=n, random_state=seed) for n in LEAVES},
    }


def measured(model: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):
        chances = model.fit(X, y).predict_proba(X_test)
        truth = y_test[:, None] == model.classes_
        return {
            "log loss": -np.log(chances.clip(_CLIP, 1 - _CLIP)[truth]).mean(),
            "AUC": roc_auc_score(truth, chances),
            "error": np.mean(model.predict(X_test) != y_test),
            "size": [*model.model_.sizes.values()][-1] if hasattr(model, "model_") else np.nan,
        }


def one_split(path: Path, seed: int) -> list[dict[str, Any]]:
    X, target, X_test, test_target = parts(pd.read_csv(path), seed)
    y, y_test = target.to_numpy(str), test_target.to_numpy(str)
    numbers = pd.get_dummies(pd.concat([X, X_test])).astype(float)
    numbers = numbers.fillna(numbers.iloc[: len(X)].median())
    known, new = np.split(numbers.to_numpy(), [len(X)])
    results = {name: measured(m, known, y, new, y_test) for name, m in rivals(seed).items()}
    for name, kind in OURS.items():
        if kind is not ScorecardClassifier or len(set(y)) == 2:
            results[name] = measured(kind(random_state=seed), X, y, X_test, y_test)
    return [{"table": path.stem, "model": name, **own} for name, own in results.items()]


def tables(data: Path) -> None:
    paths = sorted([*data.glob("*.csv"), GERMAN_CREDIT], key=lambda path: -path.stat().st_size)
    found = on_all_cores(one_split, [(path, seed) for path in paths for seed in range(SPLITS)])
    means = pd.DataFrame([row for rows in found for row in rows]).pivot_table(
        index="table", columns="model", sort=False
    )
    losses = means["log loss"][[*OURS, "LightGBM", "CART"]].div(
        means["log loss"]["logistic"], axis=0
    )
    errors = means["error"][[*OURS]].div(means["error"][[*LEAVES]].min(axis=1), axis=0)
    for title, table, mean in (
        ("Log loss over logistic regression's", losses, lambda own: geometric_mean(own.dropna())),
        ("AUC", means["AUC"][[*OURS, "logistic", "LightGBM", "CART"]], "mean"),
        ("Error over the best small CART's", errors, lambda own: geometric_mean(own.dropna())),
        ("Parameters or conditions", means["size"][[*OURS]], "median"),
    ):
        print(f"{title}\n")
        show(pd.concat([table.sort_index(), table.agg(mean).to_frame("all").T]).reset_index())


if __name__ == "__main__":
    main(__doc__, {"tables": tables}, data=True)
