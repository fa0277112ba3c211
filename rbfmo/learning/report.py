"""A model's report, for the person who decides whether to use it."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbfmo.data.dataset import Dataset, Rows
from rbfmo.learning import charts
from rbfmo.learning.conclusion import Learned
from rbfmo.learning.explaining.charts import draw_effect, draw_interaction
from rbfmo.learning.explaining.explanation import Explanation
from rbfmo.learning.tasks import Classes, Forecast, Numbers
from rbfmo.reporting.outcome import IN_FULL, Page, Section

_MOST_EFFECTS, _MOST_INTERACTIONS = 9, 2


def page(outcome: Learned, dataset: Dataset, size: str, own: Sequence[Section]) -> Page:
    """`own` are the family's sections."""
    model = outcome.verdict.model
    checked = {"held-out rows": outcome.held}
    if dataset.test is not None:
        checked["test rows"] = (dataset.test, model.forecast(dataset.test.inputs))
    quality = _of_classes if isinstance(model.task, Classes) else _of_numbers
    sections = [
        # Rules and cards are read as they are, so they come first.
        *(section for section in outcome.described if section.table is not None),
        *_effects(model.explanation),
        *outcome.verdict.sections(),
        *quality(outcome, checked, size),
        *(section for section in outcome.described if section.table is None),
        Section("Formula", code=model.explanation.formula, fold=IN_FULL),
        *own,
    ]
    return Page(f"Predicting {model.schema.target.name}", _lead(outcome, dataset), sections)


def _lead(outcome: Learned, dataset: Dataset) -> list[str]:
    model = outcome.verdict.model
    used, count = len(model.used_inputs), len(model.schema.inputs)
    inputs = f"{used} of the {count} inputs" if used < count else "its input" + "s" * (count > 1)
    return [
        f"This model predicts {model.schema.target.name} from {inputs}. It learned from "
        f"{len(dataset.train):,} rows, and has {model.size_text}.",
        outcome.verdict.in_brief(),
        *model.explanation.in_brief(),
    ]


def _effects(explanation: Explanation) -> list[Section]:
    curves = [effect.curve for effect in islice(explanation.ranked.values(), _MOST_EFFECTS)]
    if not curves:
        return []
    words, heights = explanation.words, np.concatenate([curve.heights for curve in curves])
    lines = [
        explanation.opening,
        *explanation.effect_lines(2 * _MOST_EFFECTS),
        *explanation.unused_lines(),
    ]
    guide = (
        f"\nEach chart shows {words.predicted} as one input changes, on average over the others. "
        "The grey foot shows where the rows are. Of an input with many values, the outer 1% at "
        "each end is left out. This is how the model responds, and no proof of a cause."
    )
    draws = [partial(draw_effect, words, c, (heights.min(), heights.max())) for c in curves]
    sections = [Section("What drives the prediction", "\n".join([*lines, guide]), draw=draws)]
    if pairs := explanation.pairs[:_MOST_INTERACTIONS]:
        text = "\n".join(explanation.interaction_lines(_MOST_INTERACTIONS))
        draw = [partial(draw_interaction, words, pair) for pair in pairs]
        sections.append(Section("Inputs that act together", text, draw=draw))
    return sections


def _of_numbers(outcome: Learned, checked: charts.Checked, size: str) -> list[Section]:
    model, scale = outcome.verdict.model, outcome.verdict.scale or 1.0
    target = model.schema.target.name
    log = isinstance(model.task, Numbers) and model.task.link == "log"
    return [
        Section(
            "Residuals",
            "Each point is a row that the model which predicted it had not seen.",
            draw=[
                partial(charts.draw_predictions, checked, target, log=log),
                partial(charts.draw_residuals, checked, log=log),
            ],
        ),
        Section(
            "Error against size",
            "One run gives a model of every size. The red bar is the likely range of the error.",
            draw=[partial(charts.draw_front, outcome, size, f"RMSE of {target}", scale)],
        ),
    ]


def _of_classes(outcome: Learned, checked: charts.Checked, size: str) -> list[Section]:
    model = outcome.verdict.model
    task, subject = model.task, model.explanation.subject
    assert isinstance(task, Classes)
    classes = {subject.classes[n]: model.explanation.words.labels[n] for n in subject.charted}
    return [
        Section(
            "Calibration, and recall against precision",
            "Both are on held-out rows. On the left, chances that can be trusted lie near the "
            "diagonal. On the right, a lower bar for the class finds more of it, and more of the "
            "finds are wrong; a star marks the model's own decisions.",
            draw=[
                partial(draw, *outcome.held, classes)
                for draw in (charts.draw_calibration, charts.draw_recall)
            ],
        ),
        *(
            Section(f"Decisions on the {name}", table=_confusion(task, *own))
            for name, own in checked.items()
        ),
        Section(
            "Cost against size",
            "One run gives a model of every size. The red bar is the likely range of the cost.",
            draw=[
                partial(charts.draw_front, outcome, size, "mean cost per row", 1.0),
                partial(charts.draw_log_loss, outcome, size),
            ],
        ),
        Section("Costs", table=_by_class(task, task.cost_matrix), fold=IN_FULL),
    ]


def _confusion(task: Classes, rows: Rows, forecast: Forecast) -> pd.DataFrame:
    counts = np.zeros(task.cost_matrix.shape, int)
    np.add.at(counts, (rows.target.astype(int), forecast.predicted.astype(int)), 1)
    return _by_class(task, counts)


def _by_class(task: Classes, matrix: NDArray[Any]) -> pd.DataFrame:
    table = pd.DataFrame(matrix, columns=[f"predicted {label}" for label in task.labels])
    table.insert(0, "truth", [str(label) for label in task.labels])
    return table
