"""`search.start`: results that the user already has, as the first evaluations of a search."""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbfmo.arrays import Array
from rbfmo.data.cells import category_key
from rbfmo.data.columns import NO, YES
from rbfmo.data.inference import learn_column
from rbfmo.data.patterns import as_text
from rbfmo.data.reader import read_table
from rbfmo.data.table import Expected, FileFormat, Table
from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution, violation_of
from rbfmo.problems.slow.evaluation import Evaluation, constraint_name, failure, unused
from rbfmo.problems.slow.ledger import TABLE
from rbfmo.problems.slow.simulator.command import spelled
from rbfmo.problems.slow.simulator.problem import Simulator
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.space import Variable
from rbfmo.problems.variables.variation import Vector

_WORKED = ("", "ok", "infeasible", "feasible", "done", "success", "complete", "converged")
_FAILED = ("failed", "timeout", "fail", "crashed", "error")


def read_start(
    path: Path, form: FileFormat, problem: VariableProblem
) -> tuple[list[Evaluation], str]:
    """Return the usable rows of a table, or of a run's folder, and a note on all its rows."""
    space = problem.space
    expected = Expected([*space.names, *problem.objectives])
    table = read_table(path / TABLE if path.is_dir() else path, form, expected)
    columns = zip(space.names, space.by_column, strict=True)
    vectors = np.column_stack([_codes(table, _column(table, n), v) for n, v in columns])
    snapped = space.snapped(np.nan_to_num(vectors))
    inside = (abs(vectors - snapped) <= 1e-9 * (space.high - space.low)).all(axis=1)
    names = _outputs(table, problem)
    outputs = np.column_stack([_numbers(table, _column(table, name)) for name in names])
    failed = _failed(table, unused("status", [*space.names, *names]))
    whole = np.isfinite(outputs).all(axis=1)
    given = [
        failure(problem, genome, f"it failed in {table.source}")
        if failed[row]
        else _result(problem, genome, dict(zip(names, outputs[row].tolist(), strict=True)))
        for row in np.flatnonzero(inside & (failed | whole))
        for genome in [tuple(snapped[row].tolist())]
    ]
    reasons = {
        "have a value that its variable cannot take": ~inside,
        "lack an output": inside & ~failed & ~whole,
    }
    left_out = "".join(
        f" Left out {rows.sum()} that {why}, first row {table.frame.index[rows.argmax()]}."
        for why, rows in reasons.items()
        if rows.any()
    )
    if not given:
        raise UserError(f"search.start: {table.source} has no usable row.{left_out}")
    return given, f"Starting from {len(given)} rows of {table.source}.{left_out}"


def _failed(table: Table, heading: str) -> NDArray[np.bool_]:
    if not (name := table.lookup(heading)):
        return np.zeros(len(table.frame), bool)
    statuses = as_text(table.frame[name]).map(category_key)
    if (unclear := ~statuses.isin([*_WORKED, *_FAILED])).any():
        fault = "is no known status; write ok or failed, or rename the column"
        raise table.bad_cell(name, unclear.idxmax(), fault)
    return statuses.isin(_FAILED).to_numpy(bool)


def _column(table: Table, name: str) -> str:
    return table.find(name, "search.start")


def _outputs(table: Table, problem: VariableProblem) -> Sequence[str]:
    if isinstance(problem, Simulator):
        return problem.outputs
    constraints: Iterator[str] = (constraint_name(problem, n) for n in count())
    return [*problem.objectives, *takewhile(table.lookup, constraints)]


def _result(problem: VariableProblem, genome: Vector, outputs: dict[str, float]) -> Evaluation:
    if isinstance(problem, Simulator):
        return problem.result(genome, outputs)
    values, objectives = tuple(outputs.values()), len(problem.objectives)
    excess = violation_of(values[objectives:])
    return Evaluation(Solution(genome, values[:objectives], excess, values[objectives:]), outputs)


def _numbers(table: Table, name: str) -> Array:
    return learn_column(table, name, "number")[1]


def _codes(table: Table, name: str, variable: Variable) -> Array:
    """NaN for a cell that is none of the variable's options."""
    if variable.real or variable.integer:
        values = _numbers(table, name)
        return np.log(np.where(values > 0, values, np.nan)) if variable.log else values
    options = [False, True] if variable.binary else list(variable.items)
    # The exact spelling comes last, so that it wins.
    codes = {text: code for code, option in enumerate(options) for text in _spellings(option)}
    codes |= {spelled(option): code for code, option in enumerate(options)}
    cells = as_text(table.frame[name]).str.strip().str.removeprefix("'")
    return np.array([codes.get(c, codes.get(category_key(c), np.nan)) for c in cells], float)


def _spellings(option: Any) -> list[str]:
    if isinstance(option, bool):
        return list(YES if option else NO)
    text = category_key("" if option is None else option)
    return [text, text.replace(".", ",")] if isinstance(option, float) else [text]
