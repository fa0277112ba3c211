import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo import RBFRegressor, load_model
from rbfmo.data.source import DataSource
from rbfmo.data.wild import wild_values

pytestmark = pytest.mark.usefixtures("two_folds")

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(RNG.random((100, 2)).round(4), columns=["a", "b"])
CLEAN["y"] = (np.sin(5 * CLEAN["a"]) + 4 * CLEAN["b"] + RNG.normal(0, 0.03, 100)).round(4)
SETTINGS = ("problem=regression", "data.path=t.csv", "data.target=y")


@pytest.mark.parametrize(
    ("rest", "added"),
    [
        (RNG.normal(36, 16, 1000), [9999]),
        (RNG.normal(36, 6, 1000), [360]),  # a slipped decimal point
        (RNG.random(12), [-999]),
        (RNG.uniform(100, 540, 200), [-999] * 30),
        (RNG.uniform(0, 50_000, 200), [-999]),
        (RNG.lognormal(0, 1, 200), [9999]),
        (RNG.random(200), [-999, 9999, 123456]),
        (RNG.integers(2, size=200), [9999]),
        (RNG.integers(1, 6, size=200), [55]),
    ],
)
def test_slips_and_codes_are_found(rest, added):
    assert wild_values(np.array([*rest, np.nan, *added], float)) == tuple(sorted(set(added)))


@given(st.integers(0, 10_000), st.sampled_from([15, 120, 3000]))
def test_a_real_tail_loses_no_cell(seed, count):
    rng = np.random.default_rng(seed)
    for cells in (
        rng.lognormal(0, 2.5, count),
        rng.pareto(1.0, count),
        rng.standard_t(1.5, count),
        rng.poisson(0.3, count),
        rng.lognormal(5, 2, count) * (rng.random(count) < 0.1),
        np.append(rng.random(count), [1000, 1010, 1020, 1030]),  # a second regime
        np.append(rng.integers(2, 900, count), 999),
        10.0 ** rng.integers(4, size=count),
    ):
        assert wild_values(cells.astype(float)) == ()


def error(model):
    return float(np.sqrt(np.mean((model.predict(CLEAN) - CLEAN["y"]) ** 2)))


@pytest.mark.parametrize(("column", "value"), [("y", 9999), ("a", -999)])
def test_one_wild_cell_is_named_and_does_little_harm(cli, run, column, value):
    CLEAN.to_csv("t.csv", index=False)
    clean = run(*SETTINGS, "search.generations=10")
    spoilt = CLEAN.copy()
    spoilt.loc[17, column] = value
    spoilt.to_csv("t.csv", index=False)
    result, kept = (
        run(*SETTINGS, "search.generations=10"),
        run(*SETTINGS, f"data.keep={column}", "problem.warp=false"),
    )
    assert f"Column '{column}', row 19: {value} is far outside" in result.out
    assert f"data.keep={column}" in result.out and "far outside" not in kept.out
    errors = [error(load_model(each.path / "model.json")) for each in (clean, result, kept)]
    assert errors[1] < 1.3 * errors[0] < errors[2] / 3
    assert (
        result.summary["metrics"]["validation_rmse"]
        < 1.5 * clean.summary["metrics"]["validation_rmse"]
    )
    scored = pd.read_csv(io.StringIO(cli("predict", result.path / "model.json", "t.csv").out))
    assert 0 < scored.loc[17, "prediction"] < 5
    assert (scored.loc[17, "warning"] == "missing: a") == (column == "a")


def test_an_estimator_names_the_cell_and_can_keep_it():
    y = CLEAN["y"].mask(CLEAN.index == 17, 9999)
    quick = {"generations": 1, "random_state": 0}
    fitted = RBFRegressor(**quick).fit(CLEAN[["a", "b"]], y, groups=np.arange(100) // 2)
    assert "row 17: 9999" in " ".join(fitted.notes_) and error(fitted.model_) < 0.1
    assert error(RBFRegressor(keep=True, **quick).fit(CLEAN[["a", "b"]], y).model_) > 10


@pytest.mark.parametrize(
    ("name", "step", "stays"),
    [
        *((name, 1, False) for name in ("id", "ID", "No.", "row number", "#", "index")),
        *((name, 7, False) for name in ("customer_id", "OrderId")),
        *((name, 1, True) for name in ("year", "step", "width", "acidity")),
        ("price index", 7, True),
    ],
)
def test_a_column_that_numbers_the_rows_is_left_out_and_reported(name, step, stays):
    ordered = CLEAN.sort_values("y")
    ordered.insert(1, name, 1900 + step * np.arange(100))
    ordered.to_csv("t.csv", index=False)
    dataset = DataSource(path="t.csv", target="y").load("regression")
    assert (len(dataset.schema.inputs) == 3) == stays
    assert (f"Left out {name!r}: it numbers the rows" in " ".join(dataset.notes)) != stays
    assert (
        len(DataSource(path="t.csv", target="y", keep=name).load("regression").schema.inputs) == 3
    )


def test_an_id_that_many_rows_share_is_an_input():
    CLEAN.assign(shop_id=np.arange(100) % 20).to_csv("t.csv", index=False)
    assert len(DataSource(path="t.csv", target="y").load("regression").schema.inputs) == 3
