"""Who is connected. A topology maps the number of islands to (source, destination) links."""

import math
from collections.abc import Callable, Iterable

from rbfmo.errors import UserError

Links = Iterable[tuple[int, int]]
Topology = Callable[[int], Links]


def isolated(count: int) -> Links:
    return []


def ring(count: int) -> Links:
    """Each island sends to the next."""
    return [(island, (island + 1) % count) for island in range(count)]


def full(count: int) -> Links:
    return [(source, destination) for source in range(count) for destination in range(count)]


def star(count: int) -> Links:
    """The first island exchanges with every other."""
    return [link for island in range(1, count) for link in ((0, island), (island, 0))]


def torus(count: int) -> Links:
    """Each island sends to its four neighbours on the squarest grid that wraps around."""
    rows = max(n for n in range(1, math.isqrt(count) + 1) if count % n == 0)
    columns = count // rows
    return [
        (row * columns + column, (row + down) % rows * columns + (column + right) % columns)
        for row in range(rows)
        for column in range(columns)
        for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0))
    ]


def listed(count: int, *, edges: list[tuple[int, int]]) -> Links:
    return edges


def links(topology: Topology, count: int) -> list[tuple[int, int]]:
    """Return the topology's links once each, in a fixed order, without those to oneself."""
    found = sorted({(int(source), int(destination)) for source, destination in topology(count)})
    for link in found:
        if not all(0 <= island < count for island in link):
            raise UserError(
                f"topology: the link {list(link)} names an island that does not exist; "
                f"allowed: 0 to {count - 1}"
            )
    return [(source, destination) for source, destination in found if source != destination]
