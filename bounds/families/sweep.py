"""Running an algorithm for every value of the parameter at once.

The algorithm computes in Q(p), and asks a Probe for each sign that it needs. It would go the same
way wherever those signs are the same, which is up to the nearest roots. So finitely many runs
cover an interval: one for each open cell, and one at each point between two cells.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from flint import fmpq_poly

from .points import Point, exactly, roots_between, simple_between
from .rational_functions import RationalFunction

Found = TypeVar("Found")


class Probe:
    """Signs at one point. Only what is nonzero there may be divided by, so nothing has a pole."""

    def __init__(self, point: Point) -> None:
        self.point = point
        # The polynomials on whose signs the result rests.
        self.conditions: list[fmpq_poly] = []

    def sign(self, value: RationalFunction) -> int:
        if value.top.degree() > 0:
            self.conditions.append(value.top)
        return self.guess(value)

    def guess(self, value: RationalFunction) -> int:
        """The same sign, for a choice that a later `sign` will justify."""
        return self.point.sign_of(value.top) * self.point.sign_of(value.bottom)

    def greatest(self, values: Iterable[RationalFunction], sign: int = 1) -> RationalFunction:
        """Or the least, with sign −1."""
        best, *others = distinct = list(dict.fromkeys(values))
        for value in others:
            if sign * self.guess(value - best) > 0:
                best = value
        for value in distinct:
            self.sign(value - best)
        return best


class Cell(NamedTuple, Generic[Found]):
    """An open interval or a single point, a point in it, and the result for all of it."""

    lower: Point
    upper: Point
    sample: Point
    found: Found


def sweep(run: Callable[[Probe], Found], lower: Point, upper: Point) -> Iterator[Cell[Found]]:
    """Cells that cover the open interval, ascending."""
    pending: list[Cell[Found] | Point | tuple[Point, Point]] = [(lower, upper)]
    while pending:
        task = pending.pop()
        if isinstance(task, Cell):
            yield task
        elif isinstance(task, Point):
            yield Cell(task, task, task, run(Probe(task)))
        else:
            start, end = task
            cell = _around(run, start, end)
            edge = cell.lower is not cell.upper
            if cell.upper is not end:
                pending += [(cell.upper, end), cell.upper] if edge else [(cell.upper, end)]
            pending.append(cell)
            if cell.lower is not start:
                pending += [cell.lower, (start, cell.lower)] if edge else [(start, cell.lower)]


def _around(run: Callable[[Probe], Found], lower: Point, upper: Point) -> Cell[Found]:
    sample = exactly(simple_between(lower, upper))
    found = run(probe := Probe(sample))
    if not all(map(sample.sign_of, probe.conditions)):
        return Cell(sample, sample, sample, found)
    for condition in probe.conditions:
        for root in roots_between(condition, lower, upper):
            lower, upper = (max(lower, root), upper) if root < sample else (lower, min(upper, root))
    return Cell(lower, upper, sample, found)
