"""A workbook that computes one row's prediction by live formulas, from named input cells."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from rbfmo.errors import LimitError
from rbfmo.exports.excel_cells import Entry, cell_names, write_labels
from rbfmo.exports.expression import Expression, Term
from rbfmo.exports.output import MARK
from rbfmo.exports.program import Label, Program
from rbfmo.exports.statements import ARITHMETIC, Syntax, called, statements

_LONGEST = 8_192  # characters of a formula, in Excel
_MOST_FORMULAS = 2_000_000
_OWN_COLUMN = "§"  # stands for the column of the step in which a formula is
_GUIDE = "Type one row into the yellow cells. With an empty cell, the result is only a rough guess."


def _branches(*parts: str) -> str:
    pairs = zip(parts[:-1:2], parts[1::2], strict=True)
    return (
        "".join(f"IF({test},{value}," for test, value in pairs)
        + parts[-1]
        + ")" * (len(parts) // 2)
    )


# A missing value is #N/A, which spreads through arithmetic as NaN does.
_OPERATIONS: dict[str, Callable[..., str]] = {
    **ARITHMETIC,
    **{name: called(name.upper()) for name in ("exp", "tanh", "asinh", "abs", "mod", "and")},
    "log": called("LN"),
    "floor": called("INT"),
    "square": "POWER({},2)".format,
    "clip": "MIN(MAX({},{}),{})".format,
    "<=": "IFERROR({}<={},FALSE)".format,
    ">": "IFERROR({}>{},FALSE)".format,
    "missing": called("ISERROR"),
    "in": lambda value, *all: f"ISNUMBER(MATCH({value},{{{','.join(all)}}},0))" if all else "FALSE",
    "pick": lambda index, *options: f"INDEX({{{','.join(options)}}},1,{index}+1)",
    "case": _branches,
}


def to_excel(program: Program, example: Sequence[float], results: Sequence[float]) -> bytes:
    """The input cells start with `example`, an encoded row, for which the outputs are `results`."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"comments": MARK})
        _Writer(book, program).write(example, results)
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, program: Program) -> None:
        self._book, self._program = book, program
        self._front, self._work, self._labels = map(book.add_worksheet, ("Model", "Work", "Labels"))
        self._bold = book.add_format({"bold": True})
        self._rows = 0  # in use on the sheet Work

    def write(self, example: Sequence[float], results: Sequence[float]) -> None:
        program, front, outputs = self._program, self._front, list(self._program.outputs)
        names = cell_names([*outputs, *(program.schema.inputs[n].name for n in program.columns)])
        front.set_column(0, 4, 26)
        self._work.set_column(0, 0, 26)
        title = self._book.add_format({"bold": True, "font_size": 14})
        front.write_string(0, 0, f"Predicting {program.schema.target.name}", title)
        front.write_string(1, 0, _GUIDE)
        front.write_row(3, 0, ["Result", "Value", "", "", "Cell's name"], self._bold)
        cells = self._inputs(len(outputs) + 5, names[len(outputs) :], example)
        faults = [
            self._add("unreadable", f"IF(OR(ISNUMBER({c}),ISNA({c})),0,1)") for c in cells.values()
        ]
        unreadable = self._add(
            "unreadable in all", f"SUM({faults[0]}:{faults[-1]})" if faults else "0"
        )
        for n, text in enumerate(self._outputs(cells)):
            cell, result = f"Work!{self._add(outputs[n], text)}", results[n]
            shown = self._class(cell, result) if program.labels and n == 0 else (cell, result)
            style = {"bold": True, "align": "right"}
            style |= {"num_format": "0.0%"} if 0 < n <= len(program.labels) else {}
            formula = f'IF(Work!{unreadable}>0,"check the inputs",{shown[0]})'
            front.write_string(4 + n, 0, outputs[n])
            front.write_formula(4 + n, 1, formula, self._book.add_format(style), shown[1])
            front.write_string(4 + n, 4, names[n])
            self._book.define_name(names[n], f"=Model!$B${5 + n}")

    def _inputs(self, top: int, names: Sequence[str], example: Sequence[float]) -> dict[int, str]:
        """Return the cell on the sheet Work that has each input's value."""
        front, used = self._front, self._program.columns
        front.write_row(
            top, 0, ["Input", "Value", "Warning", "In training", "Cell's name"], self._bold
        )
        columns, cells = [self._program.schema.inputs[n] for n in used], {}
        described = zip(columns, names, write_labels(self._labels, columns), strict=True)
        entries = [Entry(top + 1 + n, *parts) for n, parts in enumerate(described)]
        codes = [self._add(f"label in {entry.column.name}", entry.lookup()) for entry in entries]
        red = self._book.add_format({"font_color": "#C00000"})
        for index, entry, code in zip(used, entries, codes, strict=True):
            entry.write(self._book, front, example[index])
            value = cells[index] = self._add(entry.column.name, entry.value(code))
            warning = entry.warning(f"Work!{code}", f"Work!{value}")
            front.write_formula(entry.row, 2, warning, red, "")
        return cells

    def _class(self, cell: str, code: float) -> tuple[str, Label]:
        """The formula of the class whose position is in `cell`, and the class of `code`."""
        labels, first = self._program.labels, self._rows + 1
        for label in labels:
            self._work.write_string(self._rows, 0, "class")
            write = self._work.write_string if isinstance(label, str) else self._work.write
            write(self._rows, 1, label)
            self._rows += 1
        return f"INDEX(Work!$B${first}:$B${self._rows},{cell}+1)", labels[int(code)]

    def _outputs(self, cells: dict[int, str]) -> list[str]:
        """Write all that the outputs need, and return their formulas."""
        average, totals = self._program.average, list[str]()

        def leaf(part: Expression) -> str:
            if part.operation == "step":
                return f"{_OWN_COLUMN}${steps_row}"
            return totals[int(part.arguments[0])] if part.column is None else cells[part.column]  # type: ignore[arg-type]

        syntax = Syntax(
            _OPERATIONS,
            lambda number: repr(float(number)).upper(),
            leaf,
            longest=250,
            as_number="IF({},1,0)".format,
            as_test="({}<>0)".format,
        )
        if average.summands:
            count = self._add(
                "ways to fill the blanks", self._worked([average.steps], syntax, 1)[0]
            )
            self._work.write_row(self._rows, 0, ["way", *range(average.most_steps)], self._bold)
            steps_row = self._rows = self._rows + 1
            last = xl_col_to_name(average.most_steps)
            for text in self._worked(average.summands, syntax, average.most_steps):
                self._add("share of the result", text, average.most_steps)
                ways, shares = (f"$B${row}:${last}${row}" for row in (steps_row, self._rows))
                totals.append(self._add("sum", f"SUMPRODUCT(({ways}<{count})*{shares})"))
        return self._worked(list(self._program.outputs.values()), syntax, 1)

    def _worked(self, terms: Sequence[Term], syntax: Syntax, width: int) -> list[str]:
        first = self._rows + 1
        assignments, results = statements(
            terms, replace(syntax, name=lambda n: f"{_OWN_COLUMN}{first + n}")
        )
        if len(assignments) * width > _MOST_FORMULAS:
            raise LimitError(
                f"this model needs over {_MOST_FORMULAS:,} formulas; export a smaller one"
            )
        for _, text, _ in assignments:
            self._add("", text, width)
        return results

    def _add(self, label: str, formula: str, width: int = 1) -> str:
        """Add a row to the sheet Work, and return its first cell."""
        if len(formula) > _LONGEST:
            raise LimitError(
                f"this model needs a formula above Excel's limit of {_LONGEST:,} characters"
            )
        self._work.write_string(self._rows, 0, label)
        for column in range(1, width + 1):
            # Without a stored result, every spreadsheet works it out on opening.
            own = formula.replace(_OWN_COLUMN, xl_col_to_name(column))
            self._work.write_formula(self._rows, column, own, None, "")
        self._rows += 1
        return f"$B${self._rows}"
