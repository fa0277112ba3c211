"""A study as one self-contained page."""

import base64
import io
import math
import re
import warnings
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from surrogate.ensemble import Ensemble
from surrogate.goals import Goals
from surrogate.result import Result
from surrogate.space import Choice, Params
from surrogate.study import Study
from surrogate.trials import Trial

_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a name is text
    "svg.fonttype": "none",  # so the reader's own fonts draw it, in any script
    "legend.frameon": False,
}
_NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f]"


def write_report(study: Study, result: Result, path: Path) -> None:
    goals, names = study.goals, list(study.space.dimensions)
    outputs = goals.names if goals else ["result"]
    charts: dict[str, Callable[[Figure], None]] = {}
    if goals and goals.count > 1:
        charts["Front"] = lambda figure: _front(figure, goals, study.observed, result)
    charts["Progress"] = lambda figure: _progress(figure, result, outputs)
    if len(study.observed) > 3:
        model = study.model()
        charts["Importance"] = lambda figure: _importance(figure, study.importance(model))
    if len(study.observed) > 3 and not goals:
        charts["Predicted against observed"] = lambda figure: _predictions(figure, study, model)
        charts["Slices through the best settings"] = lambda figure: _slices(
            figure, study, model, result.params
        )
    rows: list[list[Any]] = [["trial", "role", *names, *outputs]]
    rows += [
        [t.number, t.role, *(t.params.get(n, "") for n in names), *_cells(t)] for t in result.trials
    ]
    source = (files(__package__) / "report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        summary=result.summary,
        images={title: _svg(draw) for title, draw in charts.items()},
        rows=[map(_brief, row) for row in rows],
    )
    path.write_text(page, encoding="utf-8")


def _svg(draw: Callable[[Figure], None]) -> str:
    image = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(7.5, 4), layout="constrained")
        draw(figure)
        figure.savefig(image, format="svg")
    return base64.b64encode(re.sub(_NOT_IN_XML, "\ufffd", image.getvalue()).encode()).decode()


def _brief(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _cells(trial: Trial) -> list[Any]:
    return [trial.error] if trial.error else [*_numbers(trial)]


def _numbers(trial: Trial) -> list[float]:
    return [*(trial.outputs or {}).values()] if trial.value is None else [trial.value]


def _front(figure: Figure, goals: Goals, observed: list[Trial], result: Result) -> None:
    """Each objective against the first."""
    values = np.array(list(map(_numbers, observed)))
    feasible = goals.feasible(values * goals.signs)
    groups = (
        ("breaks a constraint", "x", "0.6", values[~feasible]),
        ("dominated", ".", "0.6", values[feasible]),
        ("front", "o", "C0", [_numbers(t) for t in result.front]),
        (
            "most balanced",
            "*",
            "C3",
            [_numbers(t) for t in result.front if t.params == result.params],
        ),
    )
    figure.set_figheight(1.5 + 2.5 * (goals.count - 1))
    for n, axes in enumerate(figure.subplots(goals.count - 1, squeeze=False).ravel(), start=1):
        for label, marker, colour, points in groups:
            if len(points):
                shown = np.array(points)[:, [0, n]].T
                size = 13 if marker == "*" else 6
                axes.plot(*shown, marker, color=colour, ms=size, label=label if n == 1 else None)
        axes.set(xlabel=goals.names[0], ylabel=goals.names[n])
    figure.legend(loc="outside right upper")


def _progress(figure: Figure, result: Result, outputs: list[str]) -> None:
    figure.set_figheight(2.5 + 1.5 * len(outputs))
    panels = figure.subplots(len(outputs), sharex=True, squeeze=False).ravel()
    for n, axes in enumerate(panels):
        for role in dict.fromkeys(trial.role for trial in result.trials):
            points = [
                (t.number, _numbers(t)[n]) for t in result.trials if t.role == role and _numbers(t)
            ]
            label = None if n else role.replace("_", " ")
            axes.plot(*np.reshape(points, (-1, 2)).T, "o", markersize=4, label=label)
        axes.set_ylabel(outputs[n])
    panels[-1].set_xlabel("trial")
    figure.legend(loc="outside right upper")


def _predictions(figure: Figure, study: Study, model: Ensemble) -> None:
    observed = np.array([trial.value for trial in study.observed], float)
    axes = figure.subplots()
    axes.plot(observed, model.left_out(), "o", markersize=4)
    axes.axline((observed[0], observed[0]), slope=1, color="0.4", linewidth=1)
    axes.set(xlabel="observed", ylabel="predicted from the other trials")


def _importance(figure: Figure, effects: dict[str, dict[str, float]]) -> None:
    first = next(iter(effects.values()))
    names = sorted(first, key=first.__getitem__)
    figure.set_figheight(1.2 + 0.3 * len(names))
    panels = figure.subplots(1, len(effects), sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (output, shares) in zip(panels, effects.items(), strict=True):
        axes.barh(names, [shares[name] for name in names])
        axes.set_title(output, fontsize="medium")
    figure.supxlabel("share of the model's variance that involves the setting", fontsize="medium")


def _slices(figure: Figure, study: Study, model: Ensemble, best: Params) -> None:
    space = study.space
    centre = space.encode([best if best in space else study.observed[0].params])
    columns = min(3, len(space))
    rows = math.ceil(len(space) / columns)
    figure.set_figheight(0.4 + 2.2 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes in panels[len(space) :]:
        axes.remove()
    for axes, (name, dimension) in zip(panels, space.dimensions.items(), strict=False):
        line = (
            np.eye(dimension.width)
            if isinstance(dimension, Choice)
            else np.linspace(-1, 1, 60)[:, None]
        )
        points = np.repeat(centre, len(line), axis=0)
        points[:, space.slices[name]] = line
        low, middle, high = model.estimate(space.snap(points))
        values = dimension.decode(line)
        if isinstance(dimension, Choice):
            axes.errorbar(
                [str(value)[:15] for value in values],
                middle,
                [middle - low, high - middle],
                fmt="o",
            )
        else:
            axes.plot(values, middle)
            axes.fill_between(values, low, high, alpha=0.2)
            axes.axvline(
                dimension.decode(centre[:, space.slices[name]])[0], color="C3", linewidth=1
            )
            if dimension.log:
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
                axes.xaxis.set_minor_formatter("")
        axes.set_xlabel(name[-36:], fontsize="small")
    figure.supylabel("model ± 2 sd", fontsize="medium")
