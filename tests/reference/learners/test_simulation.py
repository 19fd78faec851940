"""Regret: the exact expectation against closed forms, and the simulator against that."""

import gc
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import sqrt
from random import Random
from statistics import fmean, stdev

import gymnasium
import numpy as np
import pytest
from driving import TWO_STATES

import satmdp
from satmdp import MDP, AssumptionError, InvalidInput, load
from satmdp.reference.learners import GOSPRL, Episode, SatRL, ToyText, expected_regret, simulate

LEARNERS = ["sat-rl", "sat-rl2", "sat-ucrl", "ucrl2"]
COIN = MDP([[[1]]], [["3/4"]])
RAGGED = MDP([[[0, 1]], [[1, 0], [0, 1]]], [[0], ["1/2", "1/4"]], initial=["1/3", "2/3"])


class Stationary:
    """A user's learner."""

    def __init__(self, policy, announce=True):
        self.policy = policy
        if announce:
            self.episode = Episode(1, "exploitation", policy)

    def act(self, state):
        return self.policy[state]

    def observe(self, reward, next_state):
        pass


def test_the_expectation_on_a_coin():
    # After two initial steps, step 3 explores only if both paid 0. Step 4 explores unless two of
    # the three have paid.
    found = expected_regret(COIN, "sat-rl", sigma="1/2", horizon=4)
    explored = Fraction(1, 16) + Fraction(1, 64) + 3 * Fraction(3, 64)
    assert found.phases == {"initialisation": 2, "exploitation": 0, "exploration": explored}
    assert (found.sigma_regret, found.regret, found.trajectories) == (2 + explored, 0, 8)


def test_exploiting_a_poor_policy_costs_its_gap():
    # Both initial steps pay with chance 9/16, and then the gap is 1 − 3/4.
    found = expected_regret(COIN, "sat-rl", sigma=1, horizon=3)
    assert found.phases["exploitation"] == Fraction(9, 16) / 4
    assert found.phases["exploration"] == Fraction(7, 16)


def test_the_expectation_of_a_stationary_policy():
    policy = (1, 1)
    found = expected_regret(TWO_STATES, lambda _: Stationary(policy), sigma="1/2", horizon=9)
    assert found.sigma_regret == Fraction(9, 2)
    policy = (1, 0)
    found = expected_regret(TWO_STATES, lambda _: Stationary(policy), horizon=7)
    assert found.regret == Fraction(49, 10) - satmdp.expected_reward(TWO_STATES, policy, 7)[0]


@pytest.mark.parametrize(
    ("mdp", "learner", "sigma", "horizon", "rewards"),
    [
        (COIN, "sat-rl", "4/5", 9, "bernoulli"),
        (load("bandit:arms=2"), "sat-rl2", "1/2", 8, "bernoulli"),
        (load("bandit:arms=2"), "sat-ucrl", "3/5", 8, "bernoulli"),
        (RAGGED, "sat-rl", "3/10", 13, "bernoulli"),
        (TWO_STATES, "ucrl2", "1/2", 6, "bernoulli"),
        (MDP([[["1/2", "1/2"]], [[1, 0]]], [["1/3"], [1]]), "sat-rl", "3/5", 12, "fixed"),
    ],
)
def test_simulated_means_agree_with_the_exact_expectation(mdp, learner, sigma, horizon, rewards):
    options = {"sigma": sigma, "horizon": horizon, "rewards": rewards}
    exact, found = (
        expected_regret(mdp, learner, **options),
        simulate(mdp, learner, runs=800, **options),
    )
    pairs = [(exact.regret, found.regret), (exact.sigma_regret, found.sigma_regret)]
    for value, curve in pairs + [(exact.phases[p], found.phases[p]) for p in exact.phases]:
        assert abs(curve.mean[-1] - value) <= 4 * curve.stderr[-1] + 1e-12
    assert 0 < found.sigma_regret.stderr[-1] < 0.1


def test_the_expectation_refuses_what_it_cannot_sum():
    with pytest.raises(InvalidInput, match="shorten the horizon"):
        expected_regret(COIN, "sat-rl", sigma=0, horizon=10**9)
    with pytest.raises(InvalidInput, match="more than 1,000 steps"):
        expected_regret(COIN, "sat-rl", sigma=0, horizon=20, max_steps=1000)
    rng = Random(0)
    with pytest.raises(InvalidInput, match="no random choices"):
        expected_regret(load("bandit"), lambda _: Stationary((rng.randrange(3),)), horizon=6)


def test_a_multichain_policy_is_charged_from_where_it_starts():
    for start, gap in ([1, 0], 0.2), ([0, 1], 0):
        mdp = MDP(TWO_STATES.transitions, TWO_STATES.rewards, initial=start)
        found = simulate(mdp, lambda _: Stationary((0, 0)), sigma="1/2", horizon=50, runs=2)
        assert found.sigma_regret.mean == pytest.approx([gap * step for step in found.steps])


def test_regret_with_fixed_rewards():
    found = simulate(TWO_STATES, lambda _: Stationary((0, 0)), horizon=1000, rewards="fixed")
    assert (found.regret.mean[-1], found.regret.stderr[-1]) == (400, 0)
    assert found.sigma_regret is None


def test_a_learner_without_episodes_has_classic_regret_only():
    found = simulate(COIN, lambda _: Stationary(np.zeros(1, int), False), sigma=1, horizon=9)
    assert found.sigma_regret is found.phases is found.phase_steps is None
    assert json.loads(json.dumps(found.to_json()))["sigma_regret"] is None


def test_an_episode_that_is_rebuilt_at_every_step_is_one_episode():
    class Rebuilding(Stationary):
        def act(self, state):
            self.episode = Episode(1, "exploitation", np.array(self.policy))
            return super().act(state)

    # From state 0 the gain is 1/2. Charged afresh in state 1 or 2, the gap would be 1 or 0.
    fork = MDP(
        [[[0, "1/2", "1/2"]], [[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [1, 0, 0]]], [[0], [0, 0], [1, 0]]
    )
    found = simulate(fork, lambda _: Rebuilding([0, 0, 0]), sigma=1, horizon=10)
    assert {run.sigma_regret[-1] for run in found.runs} == {5}


def test_a_learner_is_told_nothing_about_the_model():
    told = []
    simulate(RAGGED, lambda s: told.append(s) or Stationary((0, 0)), sigma=0.55, horizon=3, runs=2)
    first, second = (vars(setting) for setting in told)
    assert first.pop("seed") != second.pop("seed")
    assert first == second == {"actions": (1, 2), "sigma": Fraction(11, 20), "horizon": 3}


def test_means_and_errors_of_the_runs():
    found = simulate(TWO_STATES, "sat-rl", sigma="0.6", horizon=400, runs=7)
    last = [run.sigma_regret[-1] for run in found.runs]
    assert found.sigma_regret.mean[-1] == pytest.approx(fmean(last))
    assert found.sigma_regret.stderr[-1] == pytest.approx(stdev(last) / sqrt(7))
    assert set(range(20, 401, 20)) <= set(found.steps)
    assert sum(found.phase_steps.values()) == pytest.approx(400)
    assert simulate(COIN, "ucrl2", horizon=1, runs=1).regret.stderr == (None,)


def test_a_run_depends_on_its_seed_and_index_alone():
    options = {"sigma": "0.6", "horizon": 3000}
    five = simulate(TWO_STATES, "sat-ucrl", runs=5, **options)
    with ThreadPoolExecutor(3) as pool:
        assert simulate(TWO_STATES, "sat-ucrl", runs=5, executor=pool, **options) == five
    assert simulate(TWO_STATES, "sat-ucrl", runs=2, **options).runs == five.runs[:2]
    other = simulate(TWO_STATES, "sat-ucrl", runs=2, seed=1, **options)
    assert len({run.regret for run in five.runs + other.runs}) == 7


def test_an_interrupted_simulation_keeps_its_finished_runs():
    def interrupt(done, total):
        if done >= 2:
            raise KeyboardInterrupt

    cut = simulate(COIN, "ucrl2", horizon=10_000, runs=9, progress=interrupt)
    assert cut.interrupted
    assert cut.regret == simulate(COIN, "ucrl2", horizon=10_000, runs=2).regret


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("mdp", [COIN, load("bandit"), load("cycle:states=3"), RAGGED, TWO_STATES])
def test_edge_cases_end_properly(learner, mdp):
    for sigma in 0, 1, satmdp.optimal_gain(mdp):
        for horizon, rewards in (1, "bernoulli"), (200, "bernoulli"), (200, "fixed"):
            found = simulate(mdp, learner, sigma=sigma, horizon=horizon, runs=1, rewards=rewards)
            assert found.steps[-1] == sum(found.phase_steps.values()) == horizon
            assert 0 <= found.sigma_regret.mean[-1] <= horizon
            if sigma == 0 and learner != "sat-rl2":
                assert found.sigma_regret.mean[-1] == found.phase_steps["initialisation"]


@pytest.mark.parametrize("learner", LEARNERS[:3])
def test_sigma_regret_goes_flat(learner):
    found = simulate(load("riverswim"), learner, sigma="0.3", horizon=100_000, runs=3)
    curve = dict(zip(found.steps, found.sigma_regret.mean, strict=True))
    assert 1000 < curve[30_000] == curve[100_000]


def test_a_tight_sigma_makes_it_explore_and_one_out_of_reach_never_lets_it_stop():
    tight = simulate(TWO_STATES, "sat-rl", sigma="0.68", horizon=5000, runs=6)
    assert min(tight.phase_steps["exploration"], tight.phase_steps["exploitation"]) > 200
    beyond = simulate(TWO_STATES, "sat-rl", sigma="0.9", horizon=5000, runs=3)
    assert beyond.phase_steps["exploration"] > 4900


def test_out_of_reach_sat_ucrl_follows_ucrl2():
    ours, plain = (
        simulate(TWO_STATES, name, sigma="0.9", horizon=30_000, runs=6).regret
        for name in ("sat-ucrl", "ucrl2")
    )
    assert abs(ours.mean[-1] - plain.mean[-1]) < 3 * (ours.stderr[-1] + plain.stderr[-1])
    assert ours.mean[-1] < 30_000 * 0.4 / 5  # staying in the poor state loses 0.4 a step


def test_memory_does_not_grow_with_the_horizon():
    def peak(horizon):
        gc.collect()
        tracemalloc.start()
        simulate(TWO_STATES, "sat-rl", sigma="1/2", horizon=horizon, runs=1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(100)
    # Every step is an episode here, and even one pointer for each would take 320 kB.
    assert peak(42_000) < peak(2000) + 100_000


@pytest.mark.parametrize(
    ("mdp", "learner", "options", "error", "message"),
    [
        (load("fork"), "ucrl2", {}, AssumptionError, "from state 1 to state 0"),
        (MDP([[[1]]], [[2]]), "ucrl2", {}, AssumptionError, "--rescale"),
        ("riverswim", "ucrl2", {}, InvalidInput, "expected an MDP"),
        (COIN, "sat-rl", {}, InvalidInput, "needs a satisfaction level"),
        (COIN, "sat-rl", {"sigma": "1e400"}, InvalidInput, "rewards lie in"),
        (COIN, "q-learning", {}, InvalidInput, "choose from"),
        (COIN, GOSPRL, {}, InvalidInput, "give one of"),
        (COIN, SatRL([1], sigma=0), {}, InvalidInput, "function from a Setting"),
        (COIN, lambda _: None, {}, InvalidInput, "act and observe"),
        (COIN, lambda _: Stationary((-1,)), {}, InvalidInput, "chose -1 in state 0"),
        (COIN, lambda _: Stationary(([0],)), {}, InvalidInput, "chose \\[0\\]"),
        (COIN, lambda _: Stationary((0, 0)), {"sigma": 0}, InvalidInput, "2 actions for 1"),
        (COIN, "ucrl2", {"rewards": "gaussian"}, InvalidInput, "bernoulli"),
        (COIN, "ucrl2", {"runs": 0}, InvalidInput, "runs"),
        (COIN, "ucrl2", {"executor": 4}, InvalidInput, "Executor"),
    ],
)
def test_refusals(mdp, learner, options, error, message):
    with pytest.raises(error, match=message):
        simulate(mdp, learner, horizon=5, **options)


def test_a_learner_on_a_live_environment():
    world = ToyText(gymnasium.make("FrozenLake-v1"))
    assert (len(world.actions), satmdp.optimal_gain(world.model)) == (11, Fraction(11, 612))
    learner, state, earned = SatRL(world.actions, sigma="1/100"), world.reset(seed=0), 0
    for _ in range(20_000):
        action = learner.act(state)
        reward, next_state = world.step(action)
        assert next_state in world.model.transitions[state][action]
        learner.observe(reward, state := next_state)
        earned += reward
    assert learner.episode.phase == "exploitation"
    assert satmdp.evaluate(world.model, learner.episode.policy).gain[0] >= Fraction(1, 100)
    assert earned > 100


def test_a_live_environment_with_other_rewards():
    with pytest.raises(AssumptionError, match=r"from -100 to -1; .* rescale=True"):
        ToyText(gymnasium.make("CliffWalking-v1"))
    world = ToyText(gymnasium.make("CliffWalking-v1"), rescale=True)
    with pytest.raises(InvalidInput, match="call reset"):
        world.step(0)
    start = world.reset()
    assert world.step(1) == (0, start)  # over the cliff
    assert world.step(0)[0] == world.model.rewards[start][0] == 1
    with pytest.raises(InvalidInput, match="no action 4"):
        world.step(4)
