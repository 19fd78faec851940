"""From a sweep's cells to formulas with as few pieces as they can have."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy

from .points import Point
from .rational_functions import RationalFunction, constant
from .sweep import Cell

# The only float is math.inf, and None is undefined.
Entry = RationalFunction | float | None


class _Piece(NamedTuple):
    """It starts where the one before ends."""

    value: Entry
    end: Point
    holds_at_end: bool
    is_point: bool = False


def formula_of(cells: Sequence[Cell[Any]], symbol: sympy.Symbol) -> Any:
    """An expression, or tuples of them. None if it is defined nowhere, and else nan where not."""
    if isinstance(cells[0].found, Sequence):
        return tuple(formula_of(part, symbol) for part in _parts(cells))
    *pieces, last = _merged(cells)
    if not pieces:
        return None if last.value is None else _in_sympy(last.value, symbol)
    cases = []
    for piece in pieces:
        relation = sympy.Eq if piece.is_point else sympy.Le if piece.holds_at_end else sympy.Lt
        cases.append((_in_sympy(piece.value, symbol), relation(symbol, piece.end.in_sympy())))
    return sympy.Piecewise(*cases, (_in_sympy(last.value, symbol), True))


def changes_of(cells: Sequence[Cell[Any]]) -> list[Point]:
    """The points at which some entry's formula changes, ascending."""
    if isinstance(cells[0].found, Sequence):
        changes = {id(point) for part in _parts(cells) for point in changes_of(part)}
    else:
        changes = {id(piece.end) for piece in _merged(cells)[:-1]}
    return [cell.sample for cell in cells if id(cell.sample) in changes]


def _parts(cells: Sequence[Cell[Any]]) -> Iterator[list[Cell[Any]]]:
    for index in range(len(cells[0].found)):
        yield [cell._replace(found=cell.found[index]) for cell in cells]


def _merged(cells: Sequence[Cell[Entry]]) -> list[_Piece]:
    """Open cells and points alternate. A point joins a neighbour that has its value there."""
    pieces: list[_Piece] = []
    for before, at, after in zip(cells[::2], cells[1::2], cells[2::2], strict=False):
        joins_before, joins_after = (_agree(c.found, at.found, at.sample) for c in (before, after))
        if not (joins_before and before.found == after.found):
            pieces.append(_Piece(before.found, at.sample, holds_at_end=joins_before))
        if not (joins_before or joins_after):
            value = at.found
            if isinstance(value, RationalFunction) and (x := at.sample.rational) is not None:
                value = constant(value.at(x))
            pieces.append(_Piece(value, at.sample, holds_at_end=True, is_point=True))
    return [*pieces, _Piece(cells[-1].found, cells[-1].upper, holds_at_end=False)]


def _agree(nearby: Entry, there: Entry, point: Point) -> bool:
    if isinstance(nearby, RationalFunction) and isinstance(there, RationalFunction):
        return point.sign_of(nearby.bottom) != 0 and point.sign_of((nearby - there).top) == 0
    return nearby == there


def _in_sympy(value: Entry, symbol: sympy.Symbol) -> sympy.Expr:
    if isinstance(value, RationalFunction):
        return value.in_sympy(symbol)
    return sympy.nan if value is None else sympy.oo
