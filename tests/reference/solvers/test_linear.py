"""Every exact linear method, on the same systems, checked by substitution."""

from fractions import Fraction
from random import Random

import pytest

from satmdp.reference.solvers.linear import elimination, float_lifting, solving


def system(seed, shape, *, weight=100, right=100, gain_column=False):
    """I − P, scaled to integers, where every state can leave; the last column may be a gain's."""
    rng = Random(seed)
    size = rng.randint(2, 40)
    rows = []
    for i in range(size):
        heads = {
            "path": [j for j in (i - 1, i + 1) if 0 <= j < size and rng.random() < 0.8],
            "tree": [rng.randrange(i)] if i else [],
            "random": rng.sample(range(size), min(3, size)),
        }[shape]
        row = {j: -rng.randint(1, weight) for j in heads if j != i}
        row[i] = rng.randint(1, weight) - sum(row.values())
        if gain_column:
            row[size - 1] = row[i]
        rows.append(row)
    return rows, [rng.randint(-right, right) for _ in rows]


def sparse(rows, right):
    order = elimination.sparse_order(rows, work_per_unknown=10**6)
    return elimination.eliminate(rows, right, order)


def assert_solves(rows, right, solution):
    numerators, denominator = solution
    assert denominator > 0
    assert [sum(x * numerators[j] for j, x in row.items()) for row in rows] == [
        value * denominator for value in right
    ]


@pytest.mark.parametrize(
    "method", [solving.solve, solving.solve_dense, sparse, float_lifting.solve_by_lifting]
)
@pytest.mark.parametrize("shape", ["path", "tree", "random"])
@pytest.mark.parametrize(
    "options",
    [{}, {"gain_column": True}, {"weight": 10**20}, {"right": 10**60}, {"weight": 2}, {"right": 0}],
    ids=str,
)
def test_methods(method, shape, options):
    for seed in range(8):
        rows, right = system(seed, shape, **options)
        assert_solves(rows, right, method(rows, right))


def test_lifting_with_a_sparse_factorisation(monkeypatch):
    monkeypatch.setattr(float_lifting, "MAX_DENSE", 0)
    rows, right = system(0, "random")
    assert_solves(rows, right, float_lifting.solve_by_lifting(rows, right))


def test_lifting_finds_denominators_that_its_sample_misses():
    rows = [{i: 10**6 + i} for i in range(80)]
    numerators, denominator = float_lifting.solve_by_lifting(rows, [1] * 80)
    assert [Fraction(n, denominator) for n in numerators] == [
        Fraction(1, 10**6 + i) for i in range(80)
    ]


def test_an_ill_conditioned_system_falls_back():
    big, size = 10**30, 70
    rows = [
        {i: 2 * big + (i == 0), (i + 1) % size: -big, (i + 9) % size: -big} for i in range(size)
    ]
    assert float_lifting.solve_by_lifting(rows, [big] * size) is None
    assert_solves(rows, [big] * size, solving.solve(rows, [big] * size))
