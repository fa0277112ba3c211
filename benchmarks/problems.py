"""The problems of the `fronts` and `slow` benchmarks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.problems import get_problem

from rbfmo import VariableProblem


class Formulas(Problem):  # type: ignore[misc]
    def __init__(self, formulas: Callable[..., Any], low: list[float], high: list[float]) -> None:
        count = len(formulas(*np.array(high, float)))
        super().__init__(n_var=len(low), n_obj=count, xl=np.array(low), xu=np.array(high))
        self.formulas = formulas

    def _evaluate(self, x: Any, out: Any, *_: Any, **__: Any) -> None:
        out["F"] = np.column_stack(self.formulas(*x.T))


class Unconstrained(Problem):  # type: ignore[misc]
    """The sum of a problem's violations as one more objective, which spans many decades."""

    def __init__(self, name: str, margin: float = 0.0) -> None:
        self.inner = inner = get_problem(name)
        super().__init__(
            n_var=inner.n_var, n_obj=inner.n_obj + 1, xl=inner.xl + margin, xu=inner.xu
        )

    def _evaluate(self, x: Any, out: Any, *_: Any, **__: Any) -> None:
        F, G = self.inner.evaluate(x)
        out["F"] = np.column_stack([F, np.maximum(G, 0).sum(axis=1)])


def _excess(*margins: Any) -> Any:
    return sum(np.maximum(-margin, 0) for margin in margins)


# The next five follow Tanabe and Ishibuchi, "An easy-to-use real-world multi-objective
# optimization problem suite" (2020).


def four_bar_truss(a: Any, b: Any, c: Any, d: Any) -> list[Any]:
    root = np.sqrt(2)
    return [200 * (2 * a + root * b + np.sqrt(c) + d), 0.02 * (1 / a + root / b - root / c + 1 / d)]


def pressure_vessel(shell: Any, head: Any, r: Any, length: Any) -> list[Any]:
    shell, head = 0.0625 * np.round(shell), 0.0625 * np.round(head)
    cost = 0.6224 * shell * r * length + 1.7781 * head * r**2
    cost += shell**2 * (3.1661 * length + 19.84 * r)
    volume = np.pi * r**2 * (length + 4 / 3 * r)
    return [cost, _excess(shell - 0.0193 * r, head - 0.00954 * r, volume - 1_296_000)]


def disc_brake(inner: Any, outer: Any, force: Any, faces: Any) -> list[Any]:
    area, cube = outer**2 - inner**2, outer**3 - inner**3
    margins = (
        outer - inner - 20,
        0.4 - force / (3.14 * area),
        1 - 2.22e-3 * force * cube / area**2,
        2.66e-2 * force * faces * cube / area - 900,
    )
    return [4.9e-5 * area * (faces - 1), 9.82e6 * area / (force * faces * cube), _excess(*margins)]


def crash(a: Any, b: Any, c: Any, d: Any, e: Any) -> list[Any]:
    mass = 1640.2823 + 2.3573285 * a + 2.3220035 * b + 4.5688768 * c + 7.7213633 * d + 4.4559504 * e
    shock = 6.5856 + 1.15 * a - 1.0427 * b + 0.9738 * c + 0.8364 * d - 0.3695 * a * d
    shock += 0.0861 * a * e + 0.3628 * b * d - 0.1106 * a**2 - 0.3437 * c**2 + 0.1764 * d**2
    toe = -0.0551 + 0.0181 * a + 0.1024 * b + 0.0421 * c - 0.0073 * a * b + 0.024 * b * c
    toe += -0.0118 * b * d - 0.0204 * c * d - 0.008 * c * e - 0.0241 * b**2 + 0.0109 * d**2
    return [mass, shock, toe]


def water(a: Any, b: Any, c: Any) -> list[Any]:
    limits = (
        (0.00139, 4.94, -0.08, 1),
        (0.000306, 1.082, -0.0986, 1),
        (12.307, 49408.24, 4051.02, 50_000),
        (2.098, 8046.33, -696.71, 16_000),
        (2.138, 7883.39, -705.04, 10_000),
        (0.164, 631.13, -54.48, 550),
    )
    return [
        106780.37 * (b + c) + 61704.67,
        3000 * a,
        305700 * 2289 * b / (0.06 * 2289) ** 0.65,
        250 * 2289 * np.exp(-39.75 * b + 9.9 * c + 2.74),
        25 * (1.39 / (a * b) + 4940 * c - 80),
        _excess(*(most - (p / (a * b) + q * c + r) for p, q, r, most in limits)),
    ]


class MixedBeam(VariableProblem):
    """The welded beam with a choice of material and of weld, and sizes in sixteenths of an inch.

    After Deb and Goyal, "A combined genetic adaptive search for engineering design" (1996).
    """

    objectives = ("cost", "deflection")
    variables = {  # noqa: RUF012
        "material": {"choice": ["steel", "cast iron", "aluminium", "brass"]},
        "four_sided": {"binary": True},
        "weld": {"integer": [1, 32]},
        "height": {"integer": [32, 160]},
        "width": {"integer": [1, 32]},
        "length": {"real": [0.5, 10]},
    }

    def evaluate(self, design: Any) -> Any:
        strength, young, shear, weld_price, bar_price = {
            "steel": (30e3, 30e6, 12e6, 0.1047, 0.0481),
            "cast iron": (8e3, 14e6, 6e6, 0.0489, 0.0224),
            "aluminium": (5e3, 10e6, 4e6, 0.5235, 0.2405),
            "brass": (8e3, 16e6, 6e6, 0.5584, 0.2566),
        }[design["material"]]
        h, t, b = (design[name] / 16 for name in ("weld", "height", "width"))
        length, force, span, four = design["length"], 6000, 14, design["four_sided"]
        area = 2**0.5 * h * (length + t * four)
        inertia = (h + t + length) ** 2 / 12 if four else (h + t) ** 2 / 4 + length**2 / 12
        radius = np.hypot(length, h + t) / 2
        direct, torsion = force / area, force * (span + length / 2) * radius / (area * inertia)
        stress = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
        buckling = 4.013 * t * b**3 * np.sqrt(young * shear) / (6 * span**2)
        buckling *= 1 - t / (4 * span) * np.sqrt(young / shear)
        cost = (1 + weld_price) * h**2 * (length + t * four) + bar_price * t * b * (span + length)
        bending = 6 * force * span / (b * t**2)
        limits = [stress / (0.577 * strength) - 1, bending / strength - 1, 1 - buckling / force]
        return (cost, 4 * force * span**3 / (young * b * t**3)), limits


def _catalogue(name: str, **settings: int) -> Callable[[], Problem]:
    return partial(get_problem, name, **settings)


STANDARD: dict[str, Callable[[], Problem]] = {
    **{name: _catalogue(name) for name in ("zdt1", "zdt4", "zdt6")},
    **{f"{name}, 2": _catalogue(name, n_var=24, n_obj=2) for name in ("wfg6", "wfg9")},
    "dtlz1, 3": _catalogue("dtlz1", n_var=7, n_obj=3),
    **{f"{name}, 3": _catalogue(name, n_var=12, n_obj=3) for name in ("dtlz2", "dtlz4")},
    **{f"{name}, 3": _catalogue(name, n_var=24, n_obj=3) for name in ("wfg4", "wfg7")},
    "dtlz1, 5": _catalogue("dtlz1", n_var=9, n_obj=5),
    "dtlz2, 5": _catalogue("dtlz2", n_var=14, n_obj=5),
    "wfg4, 5": _catalogue("wfg4", n_var=28, n_obj=5),
    **{name: _catalogue(name) for name in ("osy", "tnk", "welded_beam")},
}
ENGINEERING: dict[str, Callable[[], Problem]] = {
    "four-bar truss": partial(Formulas, four_bar_truss, [1, 2**0.5, 2**0.5, 1], [3] * 4),
    "pressure vessel": partial(Formulas, pressure_vessel, [1, 1, 10, 10], [100, 100, 200, 240]),
    "two-bar truss": partial(Unconstrained, "truss2d", 1e-5),
    "welded beam, 3": partial(Unconstrained, "welded_beam"),
    "disc brake": partial(Formulas, disc_brake, [55, 75, 1000, 11], [80, 110, 3000, 20]),
    "crash": partial(Formulas, crash, [1] * 5, [3] * 5),
    "car side": _catalogue("carside"),
    "car side, 4": partial(Unconstrained, "carside"),
    "water": partial(Formulas, water, [0.01] * 3, [0.45, 0.1, 0.1]),
}
OTHERS: dict[str, Callable[[], Problem]] = {
    **{name: _catalogue(name) for name in ("zdt2", "zdt3", "bnh", "ctp2", "mw2", "mw3", "mw5")},
    **{f"{name}, 3": _catalogue(name, n_var=12, n_obj=3) for name in ("dtlz3", "dtlz7", "wfg8")},
    **{f"{name}, 3": _catalogue(name) for name in ("c1dtlz1", "c2dtlz2")},
}
PROBLEMS = STANDARD | ENGINEERING | OTHERS

SLOW_MAIN: dict[str, Callable[[], Any]] = {
    "zdt1": _catalogue("zdt1", n_var=8),
    "zdt3": _catalogue("zdt3", n_var=6),
    "dtlz2, 3": _catalogue("dtlz2", n_var=6, n_obj=3),
    **{name: _catalogue(name) for name in ("osy", "welded_beam")},
    "mixed beam": MixedBeam,
}
SLOW_OTHERS: dict[str, Callable[[], Any]] = {
    "zdt2": _catalogue("zdt2", n_var=6),
    "dtlz7, 3": _catalogue("dtlz7", n_var=6, n_obj=3),
    **{name: _catalogue(name) for name in ("tnk", "kursawe", "truss2d")},
    **{n: ENGINEERING[n] for n in ("pressure vessel", "disc brake", "crash", "car side", "water")},
}
SLOW_RUGGED: dict[str, Callable[[], Any]] = {
    **{name: _catalogue(name, n_var=4) for name in ("zdt6", "mw2")},
    **{f"{name}, 2": _catalogue(name, n_var=6, n_obj=2) for name in ("wfg4", "wfg9")},
    "ctp2": _catalogue("ctp2"),
    "c2dtlz2, 3": _catalogue("c2dtlz2", n_var=5),
}
