"""One exact linear solve, by the method that suits the matrix.

A system is a list of sparse integer rows. Every principal minor that leaves out the last unknown
must be non-zero, as must the determinant. That holds for I − P on transient states, and when the
last unknown is a gain.
"""

from contextlib import suppress
from typing import cast

from flint import fmpq_mat, fmpz_mat

from satmdp.reference.budget import spend
from ..floats import FAILURES
from .elimination import eliminate, solve_tridiagonal, sparse_order

Rows = list[dict[int, int]]

# Below this size FLINT is quicker than looking at the structure.
_ALWAYS_DENSE = 24
LIFT_FROM = 64
# Past this size, moderate fill is better than a dense matrix.
_LARGE = 600
# FLINT takes about this long for each bit of an entry, times the size cubed.
_DENSE_SECONDS = 4e-10


def solve(rows: Rows, right: list[int]) -> tuple[list[int], int]:
    """The solution, as numerators over one positive denominator, not always in lowest terms."""
    if not rows:
        return [], 1
    if all(-2 < i - j < 2 for i, row in enumerate(rows) for j in row):
        return solve_tridiagonal(rows, right)
    if len(rows) > _ALWAYS_DENSE and (order := sparse_order(rows)):
        return eliminate(rows, right, order)
    if len(rows) >= LIFT_FROM and not _dense_and_long(rows):
        from .float_lifting import solve_by_lifting

        with suppress(*FAILURES):
            if solution := solve_by_lifting(rows, right):
                return solution
    if len(rows) > _LARGE and (order := sparse_order(rows, work_per_unknown=len(rows))):
        return eliminate(rows, right, order)
    return solve_dense(rows, right)


def solve_dense(rows: Rows, right: list[int]) -> tuple[list[int], int]:
    """The same, by FLINT."""
    if len(rows) > _ALWAYS_DENSE:
        bits = sum(abs(row[i]).bit_length() for i, row in enumerate(rows))
        spend(0, ahead=max(0, _DENSE_SECONDS * len(rows) ** 2 * bits - 0.3))
    matrix = fmpz_mat(len(rows), len(rows))
    for i, row in enumerate(rows):
        for j, entry in row.items():
            matrix[i, j] = entry
    solution = cast(fmpq_mat, matrix.solve(fmpz_mat(len(rows), 1, right)))
    numerators, denominator = solution.numer_denom()
    return [int(entry) for entry in numerators.entries()], int(denominator)


def _dense_and_long(rows: Rows) -> bool:
    """Lifting would multiply all these entries as Python integers at each step; FLINT is faster."""
    return sum(map(len, rows)) > 16 * len(rows) and any(row[i] >> 48 for i, row in enumerate(rows))
