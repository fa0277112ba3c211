"""Small, readable models, evolved on islands."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rbfmo.evolution.outcome import Outcome, Section
    from rbfmo.evolution.problem import Problem
    from rbfmo.models import load_model
    from rbfmo.rbf.estimator import RBFRegressor
    from rbfmo.rules.estimator import RuleClassifier

__all__ = ["Outcome", "Problem", "RBFRegressor", "RuleClassifier", "Section", "load_model"]

# Imported on first use: scikit-learn alone would add a second to every command.
_MODULES = {
    "Outcome": "evolution.outcome",
    "Section": "evolution.outcome",
    "Problem": "evolution.problem",
    "load_model": "models",
    "RBFRegressor": "rbf.estimator",
    "RuleClassifier": "rules.estimator",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rbfmo' has no attribute {name!r}")
    return resolve_name(f"rbfmo.{_MODULES[name]}:{name}")
