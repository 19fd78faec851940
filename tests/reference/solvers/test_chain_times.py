"""Settling times, cover times and approximation distances."""

from fractions import Fraction
from random import Random

import pytest
from random_models import random_model, random_policy

import satmdp
from satmdp import MDP, AssumptionError, Budget, InvalidInput, load
from satmdp.reference import definitions
from satmdp.reference.quantities.for_bounds import cover_time, settling_time
from satmdp.reference.results import ends
from satmdp.reference.solvers import graph


def chain(rows, rewards=None):
    return MDP([[row] for row in rows], [[r] for r in rewards or [0] * len(rows)])


def stepped_settling_time(mdp, policy, tolerance):
    """By stepping to span(h)/tolerance, past which no total can be that far from Tρ."""
    gain, bias = definitions.gain(mdp, policy), definitions.bias(mdp, policy)
    totals, last = [0] * mdp.num_states, 0
    for steps in range(1, int((max(bias) - min(bias)) / tolerance) + 2):
        totals = [
            mdp.rewards[s][a] + sum(p * totals[j] for j, p in mdp.transitions[s][a].items())
            for s, a in enumerate(policy)
        ]
        if any(abs(x / steps - g) > tolerance for x, g in zip(totals, gain, strict=True)):
            last = steps
    return last + 1


def tame(mdp):
    return all(row.total < 100 for rows in mdp.transitions for row in rows)


def test_settling_time_agrees_with_stepping():
    seen = set()
    for seed in range(400):
        mdp, rng = random_model(seed), Random(seed)
        if tame(mdp):
            mdp, tolerance = mdp.rescaled(), Fraction(1, rng.choice([2, 6, 12, 30]))
            policy = random_policy(mdp, rng)
            expected = stepped_settling_time(mdp, policy, tolerance)
            assert satmdp.settling_time(mdp, policy, tolerance) == expected, seed
            early = satmdp.settling_time(mdp, policy, tolerance, budget=Budget(nodes=3))
            assert ends(early)[0] <= expected <= ends(early)[1]
            seen.add(expected)
    assert len(seen) > 20


def test_settling_time_far_beyond_stepping():
    # From state 0 the total falls short by 10^6 (1 − (1 − 10^-6)^T), just under 10^6.
    slow = chain([{0: "0.999999", 1: "0.000001"}, {1: 1}], [0, 1])
    assert satmdp.settling_time(slow, [0, 0], Fraction(1, 40)) == 40 * 10**6


def test_greatest_settling_times_and_their_fallback(monkeypatch):
    checked = 0
    for seed in range(120):
        mdp = random_model(seed, max_states=3, max_policies=8).rescaled()
        gap = tame(mdp) and definitions.gap(mdp)
        if gap and gap > Fraction(1, 30):
            times = {p: stepped_settling_time(mdp, p, gap / 2) for p in definitions.policies(mdp)}
            expected = [
                max(time for p, time in times.items() if p[s] == a)
                for s, rows in enumerate(mdp.transitions)
                for a in range(len(rows))
            ]
            slowest = definitions.worst_case_diameter(mdp)
            assert settling_time.greatest_settling_times(mdp, gap, slowest) == expected
            with monkeypatch.context() as patch:
                patch.setattr(settling_time, "_MAX_ENUMERATION", 0)
                rough = settling_time.greatest_settling_times(mdp, gap, slowest)
            assert all(ends(r)[0] <= x <= ends(r)[1] for r, x in zip(rough, expected, strict=True))
            checked += 1
    assert checked > 15


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_cover_times_in_closed_form(size):
    policy = [0] * size
    uniform = chain([[Fraction(1, size)] * size] * size)
    assert satmdp.cover_time(uniform, policy) == sum(Fraction(size, k) for k in range(1, size))
    assert satmdp.least_stationary_mass(uniform, policy) == Fraction(1, size)
    ring = chain([{(s + 1) % size: 1} for s in range(size)])
    assert satmdp.cover_time(ring, policy, visits=3) == 3 * size - 1
    if size > 2:
        walk = chain([{(s + 1) % size: "1/2", (s - 1) % size: "1/2"} for s in range(size)])
        assert satmdp.cover_time(walk, policy) == size * (size - 1) // 2


def test_two_visits_with_a_fair_coin():
    # Two of each side take 11/2 flips on average, and the first flip is the start.
    assert satmdp.cover_time(chain([["1/2", "1/2"]] * 2), [0, 0], visits=2) == Fraction(9, 2)


def test_cover_enclosures_hold_the_exact_values(monkeypatch):
    checked = 0
    for seed in range(150):
        mdp = random_model(seed, max_states=4, max_policies=12)
        if definitions.diameter(mdp) == float("inf"):
            continue
        best = definitions.optimal_gains(mdp)
        optimal = [
            p
            for p in definitions.policies(mdp)
            if definitions.gain(mdp, p) == best and len(definitions.recurrent_classes(mdp, p)) == 1
        ]
        term = max(
            satmdp.cover_time(mdp, p) + 1 / satmdp.least_stationary_mass(mdp, p) for p in optimal
        )
        twice = satmdp.cover_time(mdp, optimal[0], visits=2)
        slowest = definitions.worst_case_diameter(mdp)
        assert cover_time.greatest_cover_term(mdp, slowest) == term
        with monkeypatch.context() as patch:
            patch.setattr(cover_time, "MAX_COUNT_VECTORS", 1)
            patch.setattr(cover_time, "_SHARED_NODES", seed % 8)
            rough = ends(cover_time.greatest_cover_term(mdp, slowest))
            assert rough[0] <= term <= rough[1]
            rough = ends(satmdp.cover_time(mdp, optimal[0], visits=2))
            assert rough[0] <= twice <= rough[1]
        checked += 1
    assert checked > 50


def test_every_optimal_class_is_listed_once_where_many_tie():
    several = 0
    for seed in range(400):
        rng, rows = Random(seed), random_model(seed, max_states=6).transitions
        mdp = MDP(rows, [[int(rng.random() < 0.7) for _ in actions] for actions in rows])
        if not graph.communicates(mdp):
            continue
        gains = {
            tuple((s, policy[s]) for s in members): found.gain[members[0]]
            for policy in definitions.policies(mdp)
            for found in [satmdp.evaluate(mdp, policy)]
            for members in found.recurrent_classes
        }
        optimal = sorted(pairs for pairs, gain in gains.items() if gain == max(gains.values()))
        listed = [tuple(sorted(choice.items())) for choice in cover_time._optimal_classes(mdp)]
        assert sorted(listed) == optimal, mdp
        several += len(optimal) > 1
    assert several > 50


@pytest.mark.parametrize("count", [0, 1, 64, 65, 128, 129, 1000])
def test_the_harmonic_bound(count):
    exact = sum(Fraction(1, k + 1) for k in range(count))
    assert exact <= cover_time._harmonic(count) < exact + 1


def test_approximation_distance():
    mdp = MDP([[[1, 0], [0, 1]], [["1/10", "9/10"]]], [[1, 0], [0]])
    other = MDP([[[1, 0], [0, 1]], [[0, 1]]], [[1, "1/2"], [0]])
    assert satmdp.approximation_distance(mdp, other) == Fraction(1, 2)
    assert satmdp.approximation_distance(mdp, other, rewards=False) == Fraction(1, 5)
    assert satmdp.approximation_distance(mdp, other, policy=[1, 0]) == Fraction(1, 5)
    with pytest.raises(InvalidInput, match="same states and actions"):
        satmdp.approximation_distance(mdp, load("cycle"))


def test_arguments_that_make_no_sense():
    with pytest.raises(AssumptionError, match="2 recurrent classes"):
        satmdp.cover_time(load("split"), [0, 0])
    with pytest.raises(InvalidInput, match="tolerance"):
        satmdp.settling_time(load("cycle"), [0, 0], 0)
