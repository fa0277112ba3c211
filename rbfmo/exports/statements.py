"""From formulas to a language's text, with a name for each part that is shared or long."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rbfmo.exports.expression import LEAVES, TESTS, Expression, Term, apply, parts_of, rebuilt

_WIDEST = 24  # arguments; languages limit how deep sums and branches may nest


@dataclass(frozen=True)
class Syntax:
    operations: Mapping[str, Callable[..., str]]  # each one's text, from that of its arguments
    number: Callable[[float], str]
    leaf: Callable[[Expression], str]
    name: Callable[[int], str] = "t{}".format
    longest: float = 100  # characters, above which a part gets a name
    # Where truth values and numbers differ, these turn one into the other.
    as_number: Callable[[str], str] = str
    as_test: Callable[[str], str] = str
    # A part's whole text, where the language has a better way than `operations`.
    special: Callable[[Expression], str | None] = lambda part: None


class Assignment(NamedTuple):
    name: str
    text: str
    level: int  # it needs only those of lower levels


class Statements(NamedTuple):
    assignments: list[Assignment]
    results: list[str]


def statements(terms: Sequence[Term], syntax: Syntax, *, tests: bool = False) -> Statements:
    """The results are numbers or, with `tests`, truth values."""
    terms = _shared(rebuilt(terms, _narrowed))
    parts = parts_of(*terms)
    uses = Counter(map(id, (*terms, *(a for part in parts for a in part.arguments))))
    texts: dict[int, str] = {}
    levels: dict[int, int] = {}
    assignments: list[Assignment] = []

    def text(term: Term, *, test: bool = False) -> str:
        own = texts[id(term)] if isinstance(term, Expression) else syntax.number(term)
        if test == (isinstance(term, Expression) and term.operation in TESTS):
            return own
        return syntax.as_test(own) if test else syntax.as_number(own)

    for part in parts:
        whole = syntax.leaf(part) if part.operation in LEAVES else syntax.special(part)
        levels[id(part)] = max((levels.get(id(a), 0) for a in part.arguments), default=0)
        texts[id(part)] = whole or syntax.operations[part.operation](
            *(text(a, test=_wants_test(part, n)) for n, a in enumerate(part.arguments))
        )
        if not whole and (uses[id(part)] > 1 or len(texts[id(part)]) > syntax.longest):
            name = syntax.name(len(assignments))
            assignments.append(Assignment(name, texts[id(part)], levels[id(part)]))
            texts[id(part)] = name
            levels[id(part)] += 1
    return Statements(assignments, [text(term, test=tests) for term in terms])


def _wants_test(part: Expression, position: int) -> bool:
    if part.operation == "case":
        return position % 2 == 0 and position < len(part.arguments) - 1
    return part.operation == "and"


def _narrowed(part: Expression) -> Term:
    operation, arguments = part.operation, part.arguments
    while operation == "+" and len(arguments) > _WIDEST:
        firsts = range(0, len(arguments), _WIDEST)
        arguments = tuple(apply("+", *arguments[first : first + _WIDEST]) for first in firsts)
    while operation == "case" and len(arguments) > 2 * _WIDEST + 1:
        cut = len(arguments) - 2 * _WIDEST - 1
        arguments = (*arguments[:cut], apply("case", *arguments[cut:]))
    return Expression(operation, arguments)


def _shared(terms: Sequence[Term]) -> list[Term]:
    """Make equal parts one object."""
    known: dict[tuple[object, ...], Expression] = {}

    def first(part: Expression) -> Expression:
        key = ((id(a),) if isinstance(a, Expression) else a for a in part.arguments)
        return known.setdefault((part.operation, *key), part)

    return rebuilt(terms, first)


def joined(operator: str) -> Callable[..., str]:
    return lambda *texts: f"({f' {operator} '.join(texts)})"


def called(function: str) -> Callable[..., str]:
    return lambda *texts: f"{function}({', '.join(texts)})"


def branches(form: str, ending: str = "({}{})") -> Callable[..., str]:
    """`form` takes a test and its value, and `ending` all of those and the last value."""

    def text(*parts: str) -> str:
        pairs = zip(parts[:-1:2], parts[1::2], strict=True)
        return ending.format("".join(form.format(*pair) for pair in pairs), parts[-1])

    return text


ARITHMETIC = {operator: joined(operator) for operator in ("+", "-", "*", "/", "<=", ">")}
