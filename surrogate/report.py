"""A study as one self-contained page."""

import base64
import io
import math
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from surrogate.ensemble import Ensemble
from surrogate.result import Result
from surrogate.space import Choice, Params, Space
from surrogate.study import Study


def importance(model: Ensemble, space: Space) -> dict[str, float]:
    """The share of the model's variance that involves each setting, by Jansen's estimator."""
    rng = np.random.default_rng(0)
    base, other = (space.spread(rng.random((1024, len(space)))) for _ in range(2))
    heights, effects = model.estimate(base)[1], {}
    for name, coordinates in space.slices.items():
        changed = base.copy()
        changed[:, coordinates] = other[:, coordinates]
        effects[name] = float(
            np.mean((model.estimate(changed)[1] - heights) ** 2) / 2 / (heights.var() or 1.0)
        )
    return effects


def write_report(study: Study, result: Result, path: Path) -> None:
    charts: dict[str, Callable[[Figure], None]] = {
        "Progress": lambda figure: _progress(figure, result)
    }
    if len(study.observed) > 3:
        model = study.model()
        charts["Predicted against observed"] = lambda figure: _predictions(figure, study, model)
        charts["Importance"] = lambda figure: _importance(figure, importance(model, study.space))
        charts["Slices through the best settings"] = lambda figure: _slices(
            figure, study, model, result.params
        )
    names = list(study.space.dimensions)
    rows: list[list[Any]] = [["trial", "role", *names, "result"]]
    rows += [
        [t.number, t.role, *(t.params.get(n, "") for n in names), t.error or t.value]
        for t in result.trials
    ]
    source = (files(__package__) / "report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        summary=result.summary,
        images={title: _png(draw) for title, draw in charts.items()},
        rows=[map(_brief, row) for row in rows],
    )
    path.write_text(page, encoding="utf-8")


def _png(draw: Callable[[Figure], None]) -> str:
    image = io.BytesIO()
    with matplotlib.rc_context({"text.parse_math": False, "legend.frameon": False}):
        figure = Figure(figsize=(7.5, 4), layout="constrained")
        draw(figure)
        figure.savefig(image, format="png", dpi=120)
    return base64.b64encode(image.getvalue()).decode()


def _brief(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _progress(figure: Figure, result: Result) -> None:
    axes = figure.subplots()
    for role in dict.fromkeys(trial.role for trial in result.trials):
        points = [
            (t.number, t.value) for t in result.trials if t.role == role and t.value is not None
        ]
        axes.plot(*np.reshape(points, (-1, 2)).T, "o", markersize=4, label=role.replace("_", " "))
    axes.set(xlabel="trial", ylabel="result")
    figure.legend(loc="outside right upper")


def _predictions(figure: Figure, study: Study, model: Ensemble) -> None:
    observed = np.array([trial.value for trial in study.observed], float)
    axes = figure.subplots()
    axes.plot(observed, model.left_out(), "o", markersize=4)
    axes.axline((observed[0], observed[0]), slope=1, color="0.4", linewidth=1)
    axes.set(xlabel="observed", ylabel="predicted from the other trials")


def _importance(figure: Figure, effects: dict[str, float]) -> None:
    names = sorted(effects, key=effects.__getitem__)
    figure.set_figheight(1 + 0.3 * len(names))
    axes = figure.subplots()
    axes.barh(names, [effects[name] for name in names])
    axes.set(xlabel="share of the model's variance that involves the setting")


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
