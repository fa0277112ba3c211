"""`comparison.tex`: a study's tables, for a document that loads booktabs and graphicx."""

import re

from rbfmo.runs.comparison.study import INDICATORS, Study

_ESCAPES = {
    **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end it would start an option
    "*": "{*}",
}


def latex(study: Study) -> str:
    tables = (_table(study, indicator) for indicator in INDICATORS)
    return "\n".join([r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.", *tables])


def _table(study: Study, indicator: str) -> str:
    heading, basis = study.basis(indicator)
    ranks = study.grid(f"{indicator}_rank")
    best = ranks.eq(ranks.min(axis=1), axis=0)
    cells = study.cells(indicator).map(lambda cell: re.sub(r" ([-+=])$", r" $\1$", cell))
    cells = cells.where(~best, r"\textbf{" + cells + "}")
    body = [
        [_text(problem), *row, _text(note)]
        for (problem, *row), note in zip(cells.itertuples(), basis, strict=True)
    ]
    footer = [[*row, ""] for row in study.footer(indicator).itertuples()]
    head = [["problem", *map(_text, study.variants), heading]]
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_text(study.caption(indicator))} The best of each row is in bold.}}",
        rf"\label{{tab:{indicator.replace('_', '-')}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'l' * len(study.variants)}l}}",
        *_ruled(r"\toprule", head),
        *_ruled(r"\midrule", body),
        *_ruled(r"\midrule", footer),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _ruled(rule: str, rows: list[list[str]]) -> list[str]:
    return [rule, *(" & ".join(row) + r" \\" for row in rows)]


def _text(words: str) -> str:
    return "".join(_ESCAPES.get(symbol, symbol) for symbol in " ".join(words.split()))
