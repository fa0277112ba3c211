from functools import partial

import numpy as np
import pytest
from known_models import known
from matplotlib.figure import Figure

from rbfmo import cell
from rbfmo.learning.explaining.charts import draw_effect, draw_interaction
from rbfmo.reporting.charts import chart


def effect_of(cells):
    found = known(cell(0), np.array(cells, float)[:, None]).explanation
    return partial(draw_effect, found.words, found.ranked[0].curve, (0, 1))


def foot(cells, places):
    """The height of the grey foot at these places, over its greatest."""
    effect_of(cells)(axes := Figure().subplots())
    (outline,) = axes.collections[0].get_paths()
    levels = (np.arange(100) + 0.5) / 100 * outline.vertices[:, 1].max()
    return [outline.contains_points([(x, y) for y in levels]).mean() for x in places]


@pytest.mark.parametrize("count", [6, 25, 50])
def test_each_of_a_few_values_has_a_bar_of_its_own_height(count):
    values, rows = 0.1 * np.arange(count), np.random.default_rng(count).integers(1, 30, count)
    assert foot(values.repeat(rows), values) == pytest.approx(rows / rows.max(), abs=0.01)


def test_evenly_spread_rows_have_a_level_foot():
    assert min(foot(np.linspace(0, 1, 1000), np.linspace(0.02, 0.98, 30))) > 0.97


def test_the_rows_of_a_common_value_stay_at_that_value():
    cells = np.append(np.zeros(500), np.linspace(0.5, 1, 500))
    assert foot(cells, [0.01, 0.25, 0.75]) == pytest.approx([1, 0, 1 / 8], abs=0.02)


def test_a_year_is_written_out():
    assert b">2000<" in chart([effect_of(np.arange(1920, 2021))])


def test_lines_that_would_hide_each_other_share_a_label():
    rng = np.random.default_rng(0)
    inputs = np.column_stack([rng.random(300), rng.integers(3, size=300)])
    found = known(cell(0) * cell(1) * (cell(1) - 2), inputs).explanation
    draw_interaction(found.words, found.pairs[0], axes := Figure().subplots())
    assert {text.get_text() for text in axes.get_legend().texts} == {"0, 2", "1"}
