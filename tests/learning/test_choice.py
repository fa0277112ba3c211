from types import SimpleNamespace

import numpy as np
import pytest

from rbfmo import cell
from rbfmo.data.dataset import Rows
from rbfmo.learning.candidates import Candidate, counterpart
from rbfmo.learning.choice import choose
from rbfmo.learning.model import Formula
from rbfmo.learning.tasks import Classes, Numbers
from rbfmo.learning.validation import HeldOut

ROWS = 400
HELD = HeldOut(Numbers(), Rows(np.zeros((ROWS, 1)), np.zeros(ROWS)), np.arange(ROWS) % 5)


def chosen(errors, rows=10_000, baselines=(), train_losses=None, estimates=None, taught=()):
    """`errors` maps sizes to RMSEs. One standard error is about 4% of an RMSE."""
    noise = np.random.default_rng(0).normal(size=(len(errors), ROWS))
    noise /= np.sqrt(np.mean(noise**2, axis=1, keepdims=True))
    candidates = [
        Candidate(
            Formula(
                schema=None,
                task=Numbers(),
                formulas=(cell(0) if size > 1 else 0.0,),
                parameters=size,
            ),
            size,
            train_loss=(train_losses or {}).get(size, 0.0),
            train_task_loss=0.0,
            taught=size in taught,
            is_baseline=size in baselines,
            estimate=(estimates or {}).get(size),
        )
        for size in errors
    ]
    losses = (noise * np.c_[list(errors.values())]) ** 2
    return list(errors)[choose(HELD, candidates, losses, rows)[0]]


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ({1: 1, 10: 0.5, 100: 0.498}, 10),  # a gain within the noise is not worth the size
        ({1: 1, 10: 0.5, 100: 0.47}, 100),
        ({1: 1, 10: 0.96}, 1),  # nothing shows that the inputs matter
        ({1: 1, 10: 0.85}, 10),
        ({1: 1, 20: 0.56, 21: 0.5, 22: 0.56, 23: 0.56, 80: 0.51, 81: 0.51}, 80),  # a lone dip
        ({1: 1, 9: 0.5, 10: 1e-9, 11: 1e-10}, 10),  # a real drop; and then only rounding
    ],
)
def test_the_smallest_model_within_the_noise_is_chosen(errors, expected):
    assert chosen(errors) == expected


def test_a_familys_own_estimate_counts_for_half():
    errors = {1: 1, 10: 0.5, 100: 0.45}  # losses of 0.25 and 0.2025
    assert chosen(errors, estimates={1: 1, 10: 0.25, 100: 0.27}) == 100
    assert chosen(errors, estimates={1: 1, 10: 0.25, 100: 0.31}) == 10


def test_few_rows_must_give_strong_evidence_for_many_parameters():
    assert chosen({1: 1, 8: 0.6, 16: 0.45}, rows=40) == 8
    assert chosen({1: 1, 8: 0.6, 16: 0.1}, rows=40) == 16
    assert chosen({1: 1, 8: 0.6, 21: 0.001}, rows=40) == 8
    assert chosen({1: 1, 8: 0.6, 21: 0.5}, rows=40, baselines=[21]) == 21


@pytest.mark.parametrize(("right", "expected"), [(228, 0), (236, 1)])
def test_classes_need_more_than_two_standard_errors_over_the_constant(right, expected):
    task, truth = Classes(("a", "b")), np.arange(ROWS) % 2.0
    held = HeldOut(task, Rows(HELD.rows.inputs, truth), HELD.fold)
    predicted = np.where(np.arange(ROWS) < right, truth, 1 - truth)
    models = [
        Formula(schema=None, task=task, formulas=(f, 1 - f), parameters=1) for f in (0.0, cell(0))
    ]
    candidates = [
        Candidate(model, n, 0.0, 0.0, is_baseline=False) for n, model in enumerate(models)
    ]
    losses = held.losses(np.array([np.zeros(ROWS), predicted]))
    assert choose(held, candidates, losses, ROWS)[0] == expected


def test_weights_count_as_copies_in_the_error():
    rows = Rows(np.zeros((3, 1)), np.array([0.0, 1, 1]), weights=np.array([6.0, 1, 1]))
    assert HeldOut(Numbers(), rows, np.arange(3)).error(np.zeros(3)) == 0.5
    assert HeldOut(Classes(("a", "b")), rows, np.arange(3)).error(np.zeros(3)) == 0.25
    assert Numbers().constant(rows) == [0.25]
    assert Classes(("a", "b")).constant(rows) == pytest.approx([2.75 / 4, 1.25 / 4])


def trained(loss, size=1):
    return Candidate(SimpleNamespace(sizes={"terms": size}), size, loss, loss, is_baseline=False)


def test_a_models_counterpart_is_no_larger_unless_that_one_fits_clearly_worse():
    fold = [trained(1.0, 1), trained(0.5, 5), trained(0.1, 20), trained(0.09, 30)]
    finals = [trained(1.0, 0), trained(0.4, 19), trained(0.1, 6), trained(0.01, 6)]
    assert [counterpart(final, fold, 100).size for final in finals] == [1, 5, 20, 30]
    assert counterpart(finals[1], fold, 5_000).size == 20  # so many rows make 0.5 clearly worse


def test_a_model_that_fits_worse_than_its_folds_is_not_promised_their_error():
    assert HELD.promise(np.ones(ROWS), trained(4.0), lacking=0.2).error == 2


def test_a_model_is_not_chosen_for_the_luck_of_its_counterpart():
    assert chosen({1: 1, 10: 0.5, 100: 0.5}, train_losses={10: 0.3}) == 100


@pytest.mark.parametrize(
    ("spread", "lacking", "error"),
    [(2, 0.2, 0.9), (2, 0, 1), (1.05**0.5, 0.2, 0.99**0.5), (1, 0.2, 1)],
)
def test_the_promise_allows_for_the_rows_that_the_folds_lacked(spread, lacking, error):
    """But for no more than the model's lead on the constant, whose RMSE is `spread`."""
    target = spread * (-1.0) ** np.arange(ROWS)
    held = HeldOut(Numbers(), Rows(HELD.rows.inputs, target), HELD.fold)
    assert held.promise(target + 1, trained(0.05), lacking).error == pytest.approx(error)


def test_a_taught_model_gets_credit_and_less_of_it_against_a_baseline():
    errors, train = {1: 1, 10: 0.5, 100: 0.55}, {10: 0.24, 100: 0.1}
    assert chosen(errors, train_losses=train) == 10
    assert chosen(errors, train_losses=train, taught=[10, 100]) == 100
    assert chosen(errors, train_losses=train, taught=[100], baselines=[10]) == 10
    assert chosen({1: 1, 100: 1}, train_losses={1: 1}, taught=[100]) == 1


def test_no_error_at_all_promises_no_certainty():
    promise = HeldOut(Classes(("a", "b")), HELD.rows, HELD.fold).promise(
        np.zeros(ROWS), trained(0), 0.2
    )
    assert promise.low == promise.error == 0 and 1 / ROWS < promise.high < 4 / ROWS
