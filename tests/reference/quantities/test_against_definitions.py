"""The solvers against enumeration. `pytest --models 10000` makes the long run."""

from fractions import Fraction
from functools import lru_cache
from random import Random

import pytest
from random_models import random_model, random_policy, relabelled

import satmdp
from satmdp.reference import definitions
from satmdp.reference.quantities.quantity import Shape
from satmdp.reference.solvers import floats
from satmdp.reference.solvers.gaps import constant_gains
from satmdp.reference.solvers.linear import solving

SHARDS = 10
VALUES = (
    *("optimal_gain", "diameter", "worst_case_diameter", "gap", "start_state_gap"),
    *("sigma_margin", "min_sigma_gap", "max_sigma_gap"),
)


@pytest.fixture(autouse=True)
def remembered_definitions(monkeypatch):
    """Each quantity's definition enumerates afresh, which would take most of the run."""
    for name in ("gain", "diameter"):
        monkeypatch.setattr(definitions, name, lru_cache(getattr(definitions, name)))


@pytest.fixture(params=["exact", "floats"])
def path(request, monkeypatch):
    """Small models skip the floats, so every float method is forced on for a second run."""
    if request.param == "floats":
        monkeypatch.setattr(floats, "MIN_STATES", 1)
        monkeypatch.setattr(solving, "LIFT_FROM", 1)
        monkeypatch.setattr(constant_gains, "HEAD_START", 0)
        # A long local search would stumble on the answer, and hide a fault in the complete ones.
        monkeypatch.setattr(constant_gains, "_LOCAL_STEPS_PER_NODE", 1)


@pytest.fixture(params=range(SHARDS))
def cases(request):
    seeds = range(request.param, request.config.getoption("--models"), SHARDS)
    return ((random_model(seed), Random(seed)) for seed in seeds)


def pick_sigma(mdp, rng):
    """Often exactly some policy's gain, since that is where comparisons go wrong."""
    one, other = (rng.choice(definitions.gain(mdp, random_policy(mdp, rng))) for _ in range(2))
    return rng.choice([one, one, (one + other) / 2, one + Fraction(1, 10**40), Fraction(1, 2)])


@pytest.mark.usefixtures("path")
def test_every_quantity(cases):
    for mdp, rng in cases:
        drawn = draw_inputs(mdp, rng)
        for key, quantity in satmdp.QUANTITIES.items():
            if "radius" in quantity.inputs and mdp.num_states > 3:
                continue  # its definition tries every order of the states
            if key in ("optimal_bias", "bias_span"):
                continue
            inputs = {name: drawn[name] for name in quantity.inputs}
            found = satmdp.compute(mdp, key, budget=None, **inputs)
            defined = quantity.define(mdp, **inputs)
            if quantity.shape is Shape.POLICY:
                assert found in defined, (mdp, key, inputs)
            else:
                assert found == as_tuples(defined), (mdp, key, inputs)


def draw_inputs(mdp, rng):
    return {
        "sigma": pick_sigma(mdp, rng),
        "policy": random_policy(mdp, rng),
        "radius": [[Fraction(rng.choice([0, 1, 3, 9]), 4) for _ in rows] for rows in mdp.rewards],
    }


def as_tuples(value):
    return tuple(map(as_tuples, value)) if isinstance(value, list | tuple) else value


@pytest.mark.usefixtures("path")
def test_witnesses_and_certificates(cases):
    for mdp, rng in cases:
        found = satmdp.analyze(mdp, pick_sigma(mdp, rng), budget=None)
        for key, witness in found.witnesses.items():
            assert witness.value == getattr(found, key), (mdp, key)
        assert_witnesses_attain(found)
        assert satmdp.verify(mdp, satmdp.certify(found)), mdp


def assert_witnesses_attain(found):
    mdp = found.model
    assert set(found.witnesses) == {
        key for key in VALUES if key != "sigma_margin" and getattr(found, key) is not None
    }
    for key, witness in found.witnesses.items():
        if "diameter" in key:
            times = definitions.hitting_times(mdp, witness.policy, [witness.target])
            assert times[witness.start] == witness.value, (mdp, key)
            continue
        gain = definitions.gain(mdp, witness.policy)
        level = found.sigma if "sigma" in key else found.optimal_gain
        attained = gain[witness.start] if key == "optimal_gain" else level - gain[witness.start]
        assert attained == witness.value, (mdp, key)
        assert key == "start_state_gap" or len(set(gain)) == 1, (mdp, key)


@pytest.mark.usefixtures("path")
def test_enclosures_hold_the_value_and_narrow(cases):
    for mdp, rng in cases:
        sigma = pick_sigma(mdp, rng)
        budgets = [satmdp.Budget(nodes=nodes) for nodes in (0, rng.randint(1, 12), None)]
        first, second, full = (satmdp.analyze(mdp, sigma, budget=budget) for budget in budgets)
        assert full.conclusive
        assert_witnesses_attain(second)
        for key in VALUES:
            values = [getattr(found, key) for found in (first, second, full)]
            if values[-1] is None:
                assert values == [None] * 3, (mdp, key)
                continue
            lower = [getattr(value, "lower", value) for value in values]
            upper = [getattr(value, "upper", value) for value in values]
            assert lower == sorted(lower), (mdp, key)
            assert upper == sorted(upper, reverse=True), (mdp, key)


def test_policy_quantities(cases):
    for mdp, rng in cases:
        policy = random_policy(mdp, rng)
        found = satmdp.evaluate(mdp, policy)
        assert list(found.gain) == definitions.gain(mdp, policy), mdp
        assert list(found.bias) == definitions.bias(mdp, policy), mdp
        assert list(found.recurrent_classes) == definitions.recurrent_classes(mdp, policy), mdp
        limit = definitions.limiting_matrix(mdp, policy)
        assert list(found.stationary_distributions) == [
            {s: limit[members[0]][s] for s in members} for members in found.recurrent_classes
        ]

        targets = rng.sample(range(mdp.num_states), rng.randint(1, min(2, mdp.num_states)))
        times = {
            pi: definitions.hitting_times(mdp, pi, targets) for pi in definitions.policies(mdp)
        }
        assert list(satmdp.hitting_times(mdp, targets, policy=policy)) == times[policy], mdp
        least = [min(column) for column in zip(*times.values(), strict=True)]
        assert list(satmdp.hitting_times(mdp, targets)) == least, mdp

        witness = satmdp.policy_diameter_witness(mdp, policy)
        assert satmdp.policy_diameter(mdp, policy) == definitions.policy_diameter(mdp, policy)
        attained = definitions.hitting_times(mdp, policy, [witness.target])[witness.start]
        assert attained == witness.value, mdp

        steps, sigma = rng.choice([0, 1, 2, 7, 20]), Fraction(rng.randint(0, 4), 4)
        assert list(satmdp.expected_reward(mdp, policy, steps)) == definitions.expected_reward(
            mdp, policy, steps
        )
        assert list(satmdp.sigma_gap(mdp, policy, sigma)) == definitions.sigma_gap(
            mdp, policy, sigma
        )
        assert list(satmdp.sigma_regret(mdp, policy, sigma, steps)) == definitions.sigma_regret(
            mdp, policy, sigma, steps
        )


@pytest.mark.usefixtures("path")
def test_optimal_policies(cases):
    for mdp, _ in cases:
        solution = satmdp.solve(mdp)
        assert list(solution.bias) == definitions.bias(mdp, solution.policy), mdp
        for s, rows in enumerate(mdp.transitions):
            worth = [
                (
                    sum(p * solution.gain[j] for j, p in row.items()),
                    reward + sum(p * solution.bias[j] for j, p in row.items()),
                )
                for row, reward in zip(rows, mdp.rewards[s], strict=True)
            ]
            assert worth[solution.policy[s]] == max(worth), mdp

        unichain = [
            pi
            for pi in definitions.policies(mdp)
            if len(definitions.recurrent_classes(mdp, pi)) == 1
            and definitions.gain(mdp, pi) == list(solution.gain)
        ]
        if unichain:
            assert satmdp.unichain_optimal_policy(mdp) in unichain, mdp
        else:
            with pytest.raises(satmdp.AssumptionError):
                satmdp.unichain_optimal_policy(mdp)


def test_relabelling_changes_no_value(cases):
    for mdp, rng in cases:
        sigma = pick_sigma(mdp, rng)
        shuffled, old_index = relabelled(mdp, rng)
        before, after = (satmdp.analyze(model, sigma, budget=None) for model in (mdp, shuffled))
        assert [getattr(after, key) for key in VALUES] == [getattr(before, key) for key in VALUES]
        assert list(after.optimal_gains) == [before.optimal_gains[s] for s in old_index]
