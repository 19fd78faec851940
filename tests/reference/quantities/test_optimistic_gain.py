"""The optimistic gain, against every policy and every corner of the confidence sets."""

from fractions import Fraction
from itertools import permutations
from random import Random

import pytest

from satmdp import MDP, load
from satmdp.reference import definitions
from satmdp.reference.quantities.optimistic_gain import optimistic_gains, optimistic_policy

HALF = Fraction(1, 2)


def corners(row, radius, states):
    """Every corner of the L1 ball in the simplex that is best for some order of the states.

    The mass on the k best states is raised by half the radius, as far as 1, for every k.
    """
    found = set()
    for order in permutations(range(states)):
        corner, before, mass = [0] * states, 0, radius / 2
        for state in order:
            mass += row.get(state, 0)
            corner[state], before = min(1, mass) - before, min(1, mass)
        assert sum(abs(p - row.get(s, 0)) for s, p in enumerate(corner)) <= radius
        found.add(tuple(corner))
    return sorted(found)


def by_enumeration(mdp, radius, allowed):
    pairs = [
        [
            (corner, mdp.rewards[s][a])
            for a in actions
            for corner in corners(mdp.transitions[s][a], radius[s][a], mdp.num_states)
        ]
        for s, actions in enumerate(allowed)
    ]
    rows, rewards = ([[pair[part] for pair in state] for state in pairs] for part in (0, 1))
    return tuple(definitions.optimal_gains(MDP(rows, rewards)))


@pytest.mark.parametrize("seed", range(30))
def test_against_enumeration(seed):
    random = Random(seed)
    states = random.choice([1, 2, 3, 3])

    def table(draw):
        return [[draw(s) for _ in range(2)] for s in range(states)]

    def row(state):
        draws = [random.choice([state, random.randrange(states)]) for _ in range(3)]
        return [Fraction(draws.count(s), 3) for s in range(states)]

    mdp = MDP(table(row), table(lambda _: Fraction(random.randrange(5), 4)))
    radius = table(lambda _: Fraction(random.choice([0, 0, 0, 1, 4, 11]), 5))
    best = optimistic_gains(mdp, radius)
    assert best == by_enumeration(mdp, radius, [[0, 1]] * states)
    assert best == by_enumeration(mdp, radius, [[a] for a in optimistic_policy(mdp, radius)])
    last = optimistic_gains(mdp, radius, [[0, 1]] * states)
    assert last == by_enumeration(mdp, radius, [[1]] * states)


def test_closed_forms():
    coin = MDP([[[HALF, HALF]] * 2] * 2, [[1, "0.9"], [0, 0]])
    radius = [[0, Fraction(4, 5)], [0, 0]]
    # Action 1 stays with 9/10, so state 0 has mass 5/6, and pays 9/10.
    assert optimistic_gains(coin, radius) == (Fraction(3, 4),) * 2
    assert optimistic_policy(coin, radius)[0] == 1
    # Half and half, it stays with 7/10, so has mass 5/8, and pays 19/20.
    assert optimistic_gains(coin, radius, [[HALF, HALF], [1, 0]]) == (Fraction(19, 32),) * 2
    assert optimistic_gains(load("split"), [[0], [0]]) == (0, 1)
    assert optimistic_gains(load("split"), [[Fraction(1, 10**30)], [0]]) == (1, 1)
