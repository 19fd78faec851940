"""Algorithms 1 to 3, and each place where the text is easy to misread."""

from collections import Counter
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest
from driving import TWO_STATES, actions_of, drive, episodes
from random_models import random_model

import satmdp
from satmdp import MDP, InvalidInput, load
from satmdp.reference.learners import GOSPRL, UCRL2, DiameterEstimation, SatRL, SatRL2, SatUCRL
from satmdp.reference.learners.algorithms.planning import Planner
from satmdp.reference.learners.algorithms.samples import Samples
from satmdp.reference.learners.algorithms.ucrl2 import optimistic_policy

SWAP = MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [["1/2", 0], ["1/2", 0]])


def scripted(learner, outcomes, state=0):
    """The episode of each step, when the world gives these rewards and states."""
    seen = []
    for reward, next_state in outcomes:
        learner.act(state)
        seen.append(learner.episode)
        learner.observe(reward, state := next_state)
    return seen


def counts(steps):
    return Counter((step.state, step.action) for step in steps)


def test_a_state_is_visited_when_it_is_acted_in():
    played = episodes(drive(SWAP, SatRL([2, 2], sigma="1/2"), 60, fixed=True))
    assert [steps[0].episode.number for steps in played] == list(range(len(played)))
    assert {len(steps) for steps in played[2:]} == {1}


def test_the_target_is_absolute_and_grows_by_s():
    steps = drive(TWO_STATES, SatRL([2, 2], sigma=2), 600)
    done = []
    for played in episodes(steps)[:-1]:
        target = 3 + 2 * played[0].episode.number
        done += played
        assert min(counts(done).values()) == target
        assert min(counts(done[:-1]).values()) == target - 1
    assert len(done) > 500


# State 1 is left three times for state 0, which then never leaves in its first samples.
ONE_WAY = [(0, 1), (0, 1), (0, 0)] + [(0, 0)] * 3


def test_the_diameter_run_is_abandoned_once_the_samples_communicate():
    outcomes = ONE_WAY + [(0, 0)] * 5 + [(0, 1), (0, 0)]
    for learner in SatRL([1, 1], sigma=0), SatUCRL([1, 1], sigma=0, horizon=99):
        phases = [episode.phase for episode in scripted(learner, outcomes, state=1)]
        assert phases == ["initialisation"] * 12 + ["exploitation"]


def test_sat_rl2_explores_until_the_samples_communicate():
    outcomes = ONE_WAY + [(0, 0)] * 5 + [(0, 1), (0, 1), (0, 0), (0, 0)]
    phases = [episode.phase for episode in scripted(SatRL2([1, 1], sigma=0), outcomes, state=1)]
    assert phases == ["initialisation"] * 6 + ["exploration"] * 8 + ["exploitation"]


def test_the_full_diameter_run_is_followed_by_empty_episodes():
    outcomes = ONE_WAY + [(0, 1), (0, 0)] * 1500
    seen = scripted(SatRL([1, 1], sigma=1, full_diameter_run=True), outcomes, state=1)
    length = seen.count(seen[0])
    assert length > 2 * 250
    # Both pairs have length/2 samples, so the first episode with a step has 3 + 2k beyond that.
    assert seen[length].number == (length // 2 - 3) // 2 + 1


def test_sat_rl_and_sat_rl2_agree_when_the_first_samples_communicate():
    mdp = load("ergodic:states=3")
    first, second = (drive(mdp, kind([2] * 3, sigma="0.6"), 3000) for kind in (SatRL, SatRL2))
    assert first == second


def test_exploration_episodes_can_be_empty():
    # Exploitation has brought N to 5, so the targets 3, 4 and 5 are met already.
    seen = scripted(SatRL([1], sigma="1/2"), [(r, 0) for r in (1, 1, 0, 0, 0, 0)])
    assert [episode.number for episode in seen] == [0, 0, 1, 2, 3, 7]
    assert seen[-1].phase == "exploration"


def test_ucrl2_inside_sat_ucrl_sees_its_own_steps_and_no_others():
    steps = drive(TWO_STATES, SatUCRL([2, 2], sigma="0.72", horizon=4000), 4000)
    phases = [phase for phase, _ in groupby(step.episode.phase for step in steps)]
    assert phases.count("exploration") > 1
    own, explored = Samples([2, 2]), [x for x in steps if x.episode.phase == "exploration"]
    for episode, played in groupby(explored, lambda step: step.episode):
        assert episode.policy == optimistic_policy(own, 1 / 12_000)
        for step in played:
            own.state = step.state
            own.add(step.action, step.reward, 1, step.next_state)


def test_exploration_episodes_of_sat_ucrl_grow_eightfold_from_as():
    # AS = 4, so AS // 8 would be 0.
    played = episodes(drive(TWO_STATES, SatUCRL([2, 2], sigma=1, horizon=9000), 9000))[1:-1]
    assert len(played) >= 4
    for m, steps in enumerate(played):
        last = [*groupby(steps, lambda step: step.episode)][-1][0]
        assert sum(step.episode != last for step in steps) < 4 * 8**m <= len(steps)


@pytest.mark.parametrize(
    ("rewards", "sigma"), [((0.7, 0.1), 0.4), ((0.55, 0.55), "0.55"), ((0.5, 0.6), 0.55)]
)
def test_a_gain_equal_to_sigma_is_exploited(rewards, sigma):
    outcomes = [(reward, 0) for reward in (*rewards, 0)]
    assert scripted(SatRL([1], sigma=sigma), outcomes)[-1].phase == "exploitation"
    above = Fraction(str(sigma)) + Fraction(1, 10**40)
    assert scripted(SatRL([1], sigma=above), outcomes)[-1].phase == "exploration"


def test_an_exploitation_episode_ends_at_the_step_that_covers_the_class():
    played = episodes(drive(load("riverswim"), SatRL([2] * 6, sigma="0.1"), 60_000))[1:-1]
    for steps in played:
        assert steps[0].episode.policy == (1,) * 6
        assert {step.state for step in steps} == set(range(6))
        assert steps[-1].state not in {step.state for step in steps[:-1]}
    assert max(map(len, played)) > 5000


def test_exploitation_is_optimal_for_all_samples_so_far():
    mdp = load("garnet:states=3,actions=2,successors=2")
    sigma = satmdp.optimal_gain(mdp) * Fraction(49, 50)
    seen, phases = [], set()
    for steps in episodes(drive(mdp, SatUCRL([2] * 3, sigma=sigma, horizon=400), 400, seed=2)):
        if seen:
            pairs = [[[x for x in seen if x[:2] == (s, a)] for a in (0, 1)] for s in range(3)]
            empirical = MDP(
                [
                    [
                        [Fraction(sum(x.next_state == j for x in p), len(p)) for j in range(3)]
                        for p in row
                    ]
                    for row in pairs
                ],
                [[Fraction(sum(x.reward for x in p), len(p)) for p in row] for row in pairs],
            )
            best, episode = satmdp.optimal_gain(empirical), steps[0].episode
            assert (episode.phase == "exploitation") == (best >= sigma)
            if best >= sigma:
                assert set(satmdp.evaluate(empirical, episode.policy).gain) == {best}
            phases.add(episode.phase)
        seen += steps
    assert phases == {"exploitation", "exploration"}


def learnable_models(count):
    models = (random_model(seed, max_states=4) for seed in range(10**4))
    usable = (m.rescaled() for m in models if m.num_states > 1 and satmdp.diameter(m) < 20)
    return [next(usable) for _ in range(count)]


@pytest.mark.parametrize("seed", range(16))
def test_the_cache_changes_no_step(seed):
    mdp = learnable_models(seed + 1)[-1]
    sigma = satmdp.optimal_gain(mdp) * [Fraction(1, 2), Fraction(19, 20), 1, 1][seed % 4]
    kind, more = [(SatRL, {}), (SatRL2, {}), (SatUCRL, {"horizon": 1500})][seed % 3]
    on, off = (
        drive(
            mdp, kind(actions_of(mdp), sigma=sigma, cache=cache, **more), 1500, seed, seed % 5 == 0
        )
        for cache in (True, False)
    )
    assert on == off


def test_the_cache_spares_nearly_every_solve(monkeypatch):
    solves, solve = [], Planner._solve
    monkeypatch.setattr(Planner, "_solve", lambda *given: solves.append(1) or solve(*given))
    steps = drive(TWO_STATES, SatRL([2, 2], sigma="1/2"), 20_000)
    assert steps[-1].episode.number > 19_000
    assert len(solves) < 200


@pytest.mark.parametrize(
    "reward", [0.1, np.float32(0.1), np.float64(0.1), 1 - 0.9, "0.1", "1/10", Fraction(1, 10)]
)
def test_rewards_become_exact(reward):
    outcomes = [(reward, np.int64(0))] * 3
    assert scripted(SatRL([1], sigma="1/10"), outcomes)[-1].phase == "exploitation"
    above = Fraction(1, 10) + Fraction(1, 10**30)
    assert scripted(SatRL([1], sigma=above), outcomes)[-1].phase == "exploration"


def test_truth_values_are_rewards():
    outcomes = [(True, 0), (np.False_, 0), (np.int8(1), 0)]
    assert scripted(SatRL([1], sigma="1/2"), outcomes)[-1].phase == "exploitation"


@pytest.mark.parametrize(
    ("reward", "state", "message"),
    [
        (2, 0, "outside"),
        (-0.5, 0, "outside"),
        (Fraction(3, 2), 0, "outside"),
        (float("nan"), 0, "not a finite number"),
        (None, 0, "expected a number"),
        ([1], 0, "expected a number"),
        (0, 2, "no state 2"),
        (0, -1, "no state -1"),
        (0, 1.0, "no state 1.0"),
        (0, (0, {}), "no state"),
    ],
)
def test_a_refused_observation_changes_nothing(reward, state, message):
    learner, untouched = SatRL([2, 2], sigma="1/2"), SatRL([2, 2], sigma="1/2")
    scripted(untouched, [(1, 0)])
    learner.act(0)
    with pytest.raises(InvalidInput, match=message):
        learner.observe(reward, state)
    learner.observe(1, 0)
    assert drive(TWO_STATES, learner, 200) == drive(TWO_STATES, untouched, 200)


def test_calls_out_of_turn():
    learner = UCRL2([2, 2], horizon=10)
    with pytest.raises(InvalidInput, match="call act first"):
        learner.observe(0, 0)
    with pytest.raises(InvalidInput, match="no state 2"):
        learner.act(2)
    learner.act(1)
    with pytest.raises(InvalidInput, match="called twice"):
        learner.act(1)
    learner.observe(0, 1)
    with pytest.raises(InvalidInput, match="one trajectory"):
        learner.act(0)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: SatRL(6, sigma=0), "like \\[2\\] \\* 6"),
        (lambda: SatRL([], sigma=0), "at least one state"),
        (lambda: SatRL([2, 0], sigma=0), "number of actions"),
        (lambda: SatRL([2] * 5000, sigma=0), "limit"),
        (lambda: SatRL([2], sigma="high"), "sigma"),
        (lambda: SatUCRL([2], sigma=0, horizon=0), "horizon"),
        (lambda: UCRL2([2]), "either a horizon or a delta"),
        (lambda: UCRL2([2], delta=0), "delta must lie"),
        (lambda: GOSPRL([2], samples=0), "samples"),
        (lambda: DiameterEstimation([2, 2], epsilon=2), "epsilon must lie"),
        (lambda: DiameterEstimation([2, 2], epsilon=1e-20), "so small an epsilon"),
    ],
)
def test_bad_arguments(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()
