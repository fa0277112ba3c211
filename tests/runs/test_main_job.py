import io
import re

import numpy as np
import pandas as pd
import pytest
from toys import HOUSES

from rbfmo import load_model

pytestmark = pytest.mark.usefixtures("two_folds")


def test_f2_reaches_the_best_known_small_networks(run):
    front = run("problem.max_units=3", "search.generations=6").front
    assert front["train_error"].tolist() == pytest.approx([0.8567, 0.7405, 0.6378], abs=2e-3)


def test_a_run_fills_its_folder(run, houses):
    result = run(*HOUSES, "report=true")
    front, summary = result.front, result.summary
    assert summary["migrations"] == 1
    assert front["recommended"].sum() == 1 and "<- recommended" in result.out
    chosen = front[front["recommended"]].iloc[0]
    assert (summary["status"], summary["score"]) == (
        "finished",
        pytest.approx(chosen["validation_error"]),
    )
    assert chosen["validation_error"] < 0.5 * summary["metrics"]["linear_validation_error"]
    assert (
        load_model(result.path / "model.json").to_json()
        == load_model(result.path / chosen["model"]).to_json()
    )
    for row in front.itertuples():
        errors = load_model(result.path / row.model).predict(houses) - houses["price"]
        assert np.sqrt(np.mean(errors**2)) / houses["price"].std(ddof=0) == pytest.approx(
            row.train_error
        )
    assert len(pd.read_csv(result.path / "history.csv")) == 3 * 2
    page = result.text("report.html")
    assert not re.search(r"(src|href)=\"(?!data:)", page)
    shown, folded = page.split('<details class="fold">', 1)
    assert "<h1>Predicting price</h1>" in shown and "the prediction rises by" in shown
    assert "Convergence" in folded and re.search(r"price\)? = ", folded)
    assert not re.search("generation|island|seed", re.sub("<img.*", "", shown))
    assert ">Côte</text>" in result.text("plots/what_drives_the_prediction.svg")
    assert "the prediction rises by" in result.out


def test_the_recommended_row_of_a_long_front_is_in_view(run):
    page = run("problem=pymoo", "search.population=60", "problem.name=dtlz2", "report=true").text(
        "report.html"
    )
    table = page[page.index("<table>") : page.index("<details>")]
    assert table.count("<tr") <= 11 and 'class="marked"' in table


@pytest.mark.parametrize("inputs", ["[district]", "[district,age]"])
def test_one_or_two_inputs_get_a_surface(run, houses, inputs):
    assert "Surface and centres" in run(*HOUSES, f"data.ignore={inputs}", "report=true").text(
        "report.html"
    )


def test_front_is_identical_on_every_engine(run, houses):
    three = (*HOUSES, "+islands.structure.copies=2", "migration.interval=1")
    fronts = {
        run(*three, *engine).text("front.csv")
        for engine in (
            [],
            ["engine=processes", "engine.workers=3"],
        )
    }
    assert len(fronts) == 1


def test_test_rows_play_no_part_in_the_search(run, houses):
    test = houses.assign(area=houses["area"] + 500)
    test.to_csv("test.csv", index=False)
    plain, tested = run(*HOUSES), run(*HOUSES, "data.test_path=test.csv")
    assert plain.text("front.csv") == tested.text("front.csv")
    assert plain.summary["score"] == tested.summary["score"]
    errors = load_model(tested.path / "model.json").predict(test) - test["price"]
    assert tested.summary["metrics"]["test_rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_pure_noise_gets_a_nearly_constant_model(run):
    pd.DataFrame(np.random.default_rng(0).normal(size=(150, 4)), columns=list("abcy")).to_csv(
        "noise.csv", index=False
    )
    result = run(
        "problem=regression", "data.path=noise.csv", "data.target=y", "search.generations=10"
    )
    fresh = np.random.default_rng(1).normal(size=(1000, 3))
    assert np.std(load_model(result.path / "model.json").predict(fresh)) < 0.25
    assert "gains little or nothing" in result.out


def test_cross_validation_gives_the_score_on_any_engine(run, houses):
    result = run(*HOUSES, "data.folds=3")
    serial = result.summary
    assert serial["score"] == pytest.approx(np.mean(serial["fold_errors"]))
    assert serial["metrics"]["cross_validation_error"] == serial["score"]
    assert "Mean error over 3 folds" in result.out
    assert len(set(serial["fold_errors"])) == 3 and serial["score"] < 0.25
    assert run(*HOUSES, "data.folds=3", "engine=processes").summary["score"] == serial["score"]


def test_predict_matches_columns_by_name_and_flags_rows(cli, run, houses):
    model = run(*HOUSES).path / "model.json"
    new = houses.head(4).drop(columns="price")
    new.loc[1, "area"], new.loc[2, "district"] = 900, "Mars"
    new.rename(columns={"area": " AREA"}).iloc[:, ::-1].to_csv(
        "new.csv", index=False, sep=";", decimal=","
    )
    result = cli("predict", model, "new.csv")
    scored = pd.read_csv(io.StringIO(result.out), keep_default_na=False)
    np.testing.assert_allclose(scored["prediction"], load_model(model).predict(new))
    assert scored["warning"].tolist() == [
        "",
        "outside training range: area",
        "unseen category: district",
        "missing: age",
    ]
    assert "3 of 4 rows are flagged" in result.err
    new.drop(columns="area").to_csv("short.csv", index=False)
    assert "lacks the column 'area'" in cli("predict", model, "short.csv").err
