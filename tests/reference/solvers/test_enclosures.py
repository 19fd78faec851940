"""The end of an enclosure that no witness attains, on models where chance is rare."""

from fractions import Fraction
from random import Random

import pytest

import satmdp
from satmdp import MDP, Budget
from satmdp.bounds import on_model
from satmdp.reference import definitions
from satmdp.reference.solvers import graph
from satmdp.reference.solvers.gaps import constant_gains, random_move_bound
from satmdp.reference.solvers.path_bounds import PathBounds
from satmdp.reference.solvers.times import worst_case_diameter


def episodic(seed):
    """Sure moves that may take a while, and one random restart that several states share."""
    rng = Random(seed)
    size = rng.randint(3, 6)
    starts = rng.sample(range(size), rng.randint(2, size))

    def row(state):
        if rng.random() < 0.2:
            return dict.fromkeys(starts, Fraction(1, len(starts)))
        onward = rng.choice([(state + 1) % size, rng.randrange(size)])
        lazy = onward != state and rng.random() < 0.2
        return {state: "2/3", onward: "1/3"} if lazy else {onward: 1}

    rows = [[row(state) for _ in range(rng.randint(1, 2))] for state in range(size)]
    return MDP(rows, [[rng.choice([0, 0, 1]) + (len(p) > 1) for p in actions] for actions in rows])


def test_the_bound_on_times_holds():
    for mdp in map(episodic, range(150)):
        assert definitions.worst_case_diameter(mdp) <= PathBounds(mdp).longest_time(), mdp


def test_every_stage_of_the_bound_on_the_gap_holds(monkeypatch):
    bounds = []

    def recorded(*arguments):
        for bound in random_move_bound.least_losses(*arguments):
            bounds.append(bound)
            yield bound

    monkeypatch.setattr(constant_gains, "HEAD_START", 0)
    monkeypatch.setattr(constant_gains, "least_losses", recorded)
    bounded = 0
    for mdp in filter(graph.communicates, map(episodic, range(600))):
        bounds.clear()
        assert satmdp.gap(mdp) == definitions.gap(mdp), mdp
        top = satmdp.optimal_gain(mdp)
        losses = [
            top - found.gain[members[0]]
            for found in (satmdp.evaluate(mdp, pi) for pi in definitions.policies(mdp))
            for members in found.recurrent_classes
            if len(members) > 1
        ]
        assert all(bound <= loss for bound in bounds for loss in losses if loss), mdp
        bounded += bool(bounds)
    assert bounded > 40


@pytest.fixture(scope="module")
def taxi():
    pytest.importorskip("gymnasium")
    return satmdp.load("gym:Taxi-v4", termination="restart")


def test_the_gap_of_taxi_narrows_from_both_ends(taxi):
    early, late = (satmdp.analyze(taxi, only=["gap"], budget=Budget(nodes=n)).gap for n in (2, 40))
    assert early.lower < late.lower < late.upper < early.upper
    assert late.upper < late.lower * Fraction(101, 100)


def test_the_times_of_taxi_are_bounded_by_its_episodes(taxi):
    # Each of 300 starts is equally likely, and an episode keeps to the 100 states of its goal.
    found = satmdp.analyze(taxi, only=["worst_case_diameter"], budget=Budget(nodes=0))
    assert found.worst_case_diameter.upper <= (300 + 1) * 100


def test_a_first_solve_that_would_overrun_is_left_out(monkeypatch):
    monkeypatch.setattr(worst_case_diameter, "_FREE_SECONDS", 0)
    model = satmdp.load("garnet:states=30")
    timed = satmdp.analyze(model, "1/2", budget=0)
    assert timed.worst_case_diameter.lower == 0 < timed.diameter < timed.worst_case_diameter.upper
    assert on_model(timed)["theta"].value.lower > 0
    counted = satmdp.analyze(model, only=["worst_case_diameter"], budget=Budget(nodes=0))
    assert counted.worst_case_diameter.lower > 0


def test_many_classes_of_one_state_do_not_hold_up_the_search(taxi):
    # An illegal action stays put for −10, and every other pays at least −1.
    assert satmdp.min_sigma_gap(taxi, -2, budget=Budget(nodes=5)) == 8
