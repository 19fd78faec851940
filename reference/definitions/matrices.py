"""Linear algebra, at its plainest."""

import itertools
from collections.abc import Iterable
from fractions import Fraction

from ..model.mdp import MDP
from ..results import Policy

Vector = list[Fraction]
Matrix = list[Vector]


def transition_matrix(mdp: MDP, policy: Policy) -> Matrix:
    states = range(mdp.num_states)
    return [[mdp.transitions[s][policy[s]].get(j, Fraction(0)) for j in states] for s in states]


def step_rewards(mdp: MDP, policy: Policy) -> Vector:
    return [mdp.rewards[s][a] for s, a in enumerate(policy)]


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
