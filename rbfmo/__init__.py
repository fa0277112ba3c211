"""Fronts of several objectives, and small, readable models, evolved on islands."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rbfmo.exports.expression import apply, case, cell
    from rbfmo.learning.estimators.classifier import (
        RBFClassifier,
        RuleClassifier,
        ScorecardClassifier,
    )
    from rbfmo.learning.estimators.regressor import RBFRegressor
    from rbfmo.learning.family import ClassFamily, Family
    from rbfmo.learning.model import load_model
    from rbfmo.problems.base import Problem
    from rbfmo.problems.optimize import optimize
    from rbfmo.problems.variables.problem import VariableProblem
    from rbfmo.reporting.outcome import Outcome, Section

# Imported on first use: scikit-learn alone would add a second to every command.
_MODULES = {
    "ClassFamily": "learning.family",
    "Family": "learning.family",
    "Outcome": "reporting.outcome",
    "Problem": "problems.base",
    "RBFClassifier": "learning.estimators.classifier",
    "RBFRegressor": "learning.estimators.regressor",
    "RuleClassifier": "learning.estimators.classifier",
    "ScorecardClassifier": "learning.estimators.classifier",
    "Section": "reporting.outcome",
    "VariableProblem": "problems.variables.problem",
    "apply": "exports.expression",
    "case": "exports.expression",
    "cell": "exports.expression",
    "load_model": "learning.model",
    "optimize": "problems.optimize",
}
__all__ = [
    "ClassFamily",
    "Family",
    "Outcome",
    "Problem",
    "RBFClassifier",
    "RBFRegressor",
    "RuleClassifier",
    "ScorecardClassifier",
    "Section",
    "VariableProblem",
    "apply",
    "case",
    "cell",
    "load_model",
    "optimize",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rbfmo' has no attribute {name!r}")
    return resolve_name(f"rbfmo.{_MODULES[name]}:{name}")
