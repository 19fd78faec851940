"""Linear algebra, at its plainest."""

import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from ..model.mdp import MDP

Vector = list[Fraction]
Matrix = list[Vector]
# For each state an action, or the probability of each action.
Stationary = Sequence[int | Sequence[Fraction]]
Entry = TypeVar("Entry")


def transition_matrix(mdp: MDP, policy: Stationary) -> Matrix:
    states = range(mdp.num_states)
    return [
        [_mean(policy[s], [row.get(j, Fraction(0)) for row in mdp.transitions[s]]) for j in states]
        for s in states
    ]


def step_rewards(mdp: MDP, policy: Stationary) -> Vector:
    return [_mean(choice, mdp.rewards[s]) for s, choice in enumerate(policy)]


def _mean(choice: int | Sequence[Fraction], by_action: Sequence[Fraction]) -> Fraction:
    return by_action[choice] if isinstance(choice, int) else apply([[*choice]], [*by_action])[0]


def backed_up(mdp: MDP, later: Vector, discount: Fraction = Fraction(1)) -> Matrix:
    """r(s, a) + discount · Σ p(j | s, a) later(j)."""
    return [
        [
            r + discount * sum(p * later[j] for j, p in row.items())
            for row, r in zip(*pair, strict=True)
        ]
        for pair in zip(mdp.transitions, mdp.rewards, strict=True)
    ]


def identity_minus(matrix: Matrix, factor: Fraction = Fraction(1)) -> Matrix:
    """I − factor · matrix."""
    return [
        [Fraction(i == j) - factor * p for j, p in enumerate(row)] for i, row in enumerate(matrix)
    ]


def transposed(matrix: Iterable[Sequence[Entry]]) -> list[list[Entry]]:
    return [list(column) for column in zip(*matrix, strict=True)]


def best_of(vectors: Iterable[Sequence[Entry]], minimize: bool) -> list[Entry]:
    """In each state the greatest entry, or the least."""
    columns: list[Any] = transposed(vectors)
    return [min(column) if minimize else max(column) for column in columns]


def apply(matrix: Matrix, vector: Vector) -> Vector:
    return [sum((p * x for p, x in zip(row, vector, strict=True)), Fraction(0)) for row in matrix]


def reachable(chain: Matrix) -> list[set[int]]:
    reach = [{s} | {j for j, p in enumerate(row) if p} for s, row in enumerate(chain)]
    for via, s in itertools.product(range(len(chain)), repeat=2):
        if via in reach[s]:
            reach[s] |= reach[via]
    return reach


def solve(matrix: Matrix, right: Iterable[Fraction | int]) -> Vector:
    """Gauss-Jordan elimination on a regular system."""
    rows = [[*row, Fraction(value)] for row, value in zip(matrix, right, strict=True)]
    for k in range(len(rows)):
        swap = next(i for i in range(k, len(rows)) if rows[i][k])
        rows[k], rows[swap] = rows[swap], rows[k]
        rows[k] = [x / rows[k][k] for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k and row[k]:
                rows[i] = [x - row[k] * y for x, y in zip(row, rows[k], strict=True)]
    return [row[-1] for row in rows]
