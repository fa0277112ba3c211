"""Tunes any heuristic by descending, with autograd, on an MLP fitted to its results."""

from surrogate.errors import TuningError
from surrogate.methods import Iterated, Paper
from surrogate.minimize import minimize
from surrogate.result import Result
from surrogate.space import Choice, Integer, Real
from surrogate.study import Study
from surrogate.trials import Trial

__all__ = [
    "Choice",
    "Integer",
    "Iterated",
    "Paper",
    "Real",
    "Result",
    "Study",
    "Trial",
    "TuningError",
    "minimize",
]
