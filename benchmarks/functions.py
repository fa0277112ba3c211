"""Test functions for the tuner, each with its space and its least value."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from surrogate import Choice, Integer, Real


@dataclass(frozen=True)
class Function:
    evaluate: Callable[[dict[str, Any]], float]
    space: dict[str, Real | Choice]
    least: float


def on_box(
    formula: Callable[[Any], Any], bounds: list[tuple[float, float]], least: float
) -> Function:
    space: dict[str, Real | Choice] = {f"x{n}": Real(*pair) for n, pair in enumerate(bounds)}
    return Function(
        lambda params: float(formula(np.array([params[name] for name in space]))), space, least
    )


def branin(x: Any) -> Any:
    valley = x[1] - 5.1 / (4 * math.pi**2) * x[0] ** 2 + 5 / math.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x[0]) + 10


def hartmann(widths: list[list[float]], centres: list[list[int]]) -> Callable[[Any], Any]:
    depths = np.array([1, 1.2, 3, 3.2])
    return lambda x: (
        -depths @ np.exp(-np.sum(np.array(widths) * (x - np.array(centres) / 1e4) ** 2, axis=1))
    )


HARTMANN_3 = hartmann(
    [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
    [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]],
)
HARTMANN_6 = hartmann(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ],
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ],
)


def rosenbrock(x: Any) -> Any:
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def levy(x: Any) -> Any:
    w = 1 + (x - 1) / 4
    middle = np.sum((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(math.pi * w[:-1] + 1) ** 2))
    return (
        np.sin(math.pi * w[0]) ** 2
        + middle
        + (w[-1] - 1) ** 2 * (1 + np.sin(2 * math.pi * w[-1]) ** 2)
    )


def mixed(params: dict[str, Any]) -> float:
    """Like a heuristic's settings: the best rate depends on the variant and on the size."""
    floor, best_rate = {"a": (0.4, -1.5), "b": (0.0, -2.6), "c": (0.8, -3.0), "d": (0.25, -2.0)}[
        params["variant"]
    ]
    size = math.log(params["size"] / 22)
    rate = math.log10(params["rate"]) - best_rate - 0.5 * size
    return (
        floor
        + 0.5 * rate**2
        + size**2
        + 2 * (params["share"] - 0.7) ** 2
        + 0.05 * abs(params["depth"] - 3)
    )


MIXED_SPACE: dict[str, Real | Choice] = {
    "rate": Real(1e-4, 1, log=True),
    "size": Integer(5, 60),
    "depth": Integer(1, 8),
    "share": Real(0, 1),
    "variant": Choice(list("abcd")),
}
FUNCTIONS = {
    "branin": on_box(branin, [(-5, 10), (0, 15)], 0.39788735772973816),
    "hartmann3": on_box(HARTMANN_3, [(0, 1)] * 3, -3.862779787332663),
    "hartmann6": on_box(HARTMANN_6, [(0, 1)] * 6, -3.322368011415515),
    "rosenbrock4": on_box(rosenbrock, [(-2, 2)] * 4, 0.0),
    "levy4": on_box(levy, [(-10, 10)] * 4, 0.0),
    "mixed": Function(mixed, MIXED_SPACE, 0.0),
}
