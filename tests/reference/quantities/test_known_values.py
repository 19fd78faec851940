"""Published values, closed forms, and small models on which other implementations have erred."""

import math
from fractions import Fraction as F  # noqa: N817

import pytest

import satmdp
from satmdp import MDP, load


@pytest.mark.parametrize(
    ("name", "diameter", "gain", "worst"),
    [
        ("riverswim", F(106045, 7203), F(7203, 16805), F(32645, 2)),
        ("riverswim-uniform", F(113685, 8192), F(32768, 37449), 106980),
    ],
)
def test_riverswim(name, diameter, gain, worst):
    mdp = load(name)
    assert satmdp.diameter(mdp) == diameter
    assert satmdp.optimal_gain(mdp) == gain
    assert satmdp.worst_case_diameter(mdp) == worst


def test_riverswim_gaps():
    mdp = load("riverswim")
    assert satmdp.gap(mdp) == satmdp.start_state_gap(mdp) == F(284759, 672200)
    assert satmdp.min_sigma_gap(mdp, "1/4") == F(49, 200)
    assert satmdp.max_sigma_gap(mdp, 0.25) == F(1, 4)


@pytest.mark.parametrize(("delta", "epsilon"), [(F(1, 10), F(1, 20)), (F(1, 10**9), F(1, 10**30))])
def test_two_states_of_jaksch_et_al(delta, epsilon):
    found = satmdp.analyze(load(f"jaksch:delta={delta},epsilon={epsilon}"))
    assert found.diameter == found.worst_case_diameter == 1 / delta
    assert found.optimal_gain == (delta + epsilon) / (2 * delta + epsilon)
    assert found.gap == found.optimal_gain - F(1, 2)


def test_frozen_lake():
    restart = load("gym:FrozenLake-v1", termination="restart")
    assert restart.num_states == 11
    assert (satmdp.optimal_gain(restart), satmdp.diameter(restart)) == (F(11, 612), F(450, 11))
    absorb = load("gym:FrozenLake-v1", termination="absorb")
    assert (satmdp.optimal_gain(absorb), satmdp.diameter(absorb)) == (0, math.inf)


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("cycle", F(1, 2)),
        ("leak:p=1e-4", F(1, 2)),
        ("leak:p=1e-6", F(1, 2)),
        ("trap:p=.001,c=.6", 1),
        ("trap:p=.01,c=.95", 1),
        ("near-tie", F("0.5004")),
        ("bandit:arms=3", F(3, 4)),
    ],
)
def test_optimal_gain_of_hard_cases(name, gain):
    mdp = load(name)
    assert satmdp.optimal_gain(mdp) == gain
    assert set(satmdp.evaluate(mdp, satmdp.solve(mdp).policy).gain) == {gain}


def test_diameter_of_hard_cases():
    assert satmdp.diameter(load("leak:p=.001")) == 1000
    assert satmdp.diameter(load("split")) == math.inf
    assert satmdp.diameter(load("bandit")) == satmdp.worst_case_diameter(load("bandit")) == 0


def test_the_layout_decides_the_diameter():
    rows, rewards = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]], [[0, 0], [0, 0]]
    assert satmdp.diameter(satmdp.from_arrays(rows, rewards, layout="sas")) == math.inf
    assert satmdp.diameter(satmdp.from_arrays(rows, rewards, layout="ass")) == 1


def test_several_classes():
    fork = load("fork")
    assert satmdp.evaluate(fork, [0, 0, 0]).gain == (F(1, 2), 0, 1)
    assert satmdp.hitting_times(fork, 1) == (math.inf, 0, math.inf)
    assert satmdp.hitting_times(fork, {1, 2}) == (1, 0, 0)
    assert satmdp.solve(load("split")).gain == (0, 1)
    with pytest.raises(satmdp.AssumptionError, match="depends on the start"):
        satmdp.optimal_gain(load("split"))


@pytest.mark.parametrize(
    ("rows", "stationary"),
    [
        ([[0, 1, 0], [0.5, 0, 0.5], [0, 1, 0]], [F(1, 4), F(1, 2), F(1, 4)]),
        ([[1 - F("1e-17"), F("1e-17")], [F("2e-17"), 1 - F("2e-17")]], [F(2, 3), F(1, 3)]),
        ([[0.7, 0.2, 0.1]] * 3, [F(7, 10), F(1, 5), F(1, 10)]),
    ],
)
def test_stationary_distributions(rows, stationary):
    mdp = satmdp.from_arrays([rows], [0] * len(rows), layout="ass")
    (found,) = satmdp.evaluate(mdp, [0] * len(rows)).stationary_distributions
    assert list(found.values()) == stationary


def test_a_tiny_gap_survives_a_round_trip(tmp_path):
    satmdp.save(MDP([[[1], [1]]], [[F(1, 3), F(1, 3) + F("1e-13")]]), tmp_path / "m.json")
    assert satmdp.gap(load(tmp_path / "m.json")) == F("1e-13")


@pytest.mark.parametrize("size", [6, 50, 400])
def test_swimming_back_against_the_current(size):
    # A birth-death chain: t(s) is the time from s to s - 1, and t(s) = 20 + 7 t(s + 1).
    steps = [F(5, 2)]
    while len(steps) < size - 1:
        steps.append(20 + 7 * steps[-1])
    times = satmdp.hitting_times(load(f"riverswim:states={size}"), 0, policy=["right"] * size)
    assert times[-1] == sum(steps)


@pytest.mark.parametrize("leak", [F(1, 100), F(1, 10**6)])
def test_a_transient_start_can_lose_far_less_than_the_gap(leak):
    mdp = MDP(
        [[{1: 1 - leak, 2: leak}, {1: "1/2", 2: "1/2"}], [{1: 1}, {0: 1}], [{2: 1}, {0: 1}]],
        [[0, 0], [1, 0], [0, 0]],
    )
    assert (satmdp.gap(mdp), satmdp.start_state_gap(mdp)) == (1, leak)


def test_expected_reward_over_a_long_horizon():
    assert satmdp.expected_reward(load("cycle"), [0, 0], 10**18 + 1) == (5 * 10**17, 5 * 10**17 + 1)
    # From state 0, the chance of being in state 1 at step t is (1 - (1 - 2p)^t)/2.
    total = satmdp.expected_reward(load("leak:p=1/4"), [0, 0], 5000)[0]
    assert total == 2500 - (1 - F(1, 2) ** 5000)
    with pytest.raises(satmdp.InvalidInput, match="digits"):
        satmdp.expected_reward(load("leak"), [0, 0], 10**12)
