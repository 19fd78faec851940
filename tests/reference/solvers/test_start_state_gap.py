"""g where it differs from Δ_g, on models with room for several classes."""

from fractions import Fraction
from random import Random

import satmdp
from satmdp import MDP
from satmdp.reference import definitions


def ring_with_harbours(seed):
    """A noisy ring. Other actions stay, swap with a neighbour, or scatter."""
    rng = Random(seed)
    size = rng.randint(4, 7)
    pay = rng.choice([[0, 1], [0, 0, 1], [0, Fraction(1, 2), Fraction(9, 10), 1]])

    def scatter(*sure):
        weights = {
            s: rng.choice([1, 2, 9]) for s in (*sure, *rng.sample(range(size), rng.randint(1, 2)))
        }
        return {s: Fraction(weight, sum(weights.values())) for s, weight in weights.items()}

    def other(s):
        return rng.choice([{s: 1}, {s: 1}, {min(s ^ 1, size - 1): 1}, scatter()])

    rows = [
        [scatter((s + 1) % size), *(other(s) for _ in range(rng.choice([0, 1, 1, 1, 2])))]
        for s in range(size)
    ]
    return MDP(rows, [[0, *(rng.choice(pay) for _ in actions[1:])] for actions in rows])


def test_against_every_policy(request):
    smaller = 0
    count = request.config.getoption("--models") // 3
    for seed in range(count):
        mdp = ring_with_harbours(seed)
        gains = {rho for pi in definitions.policies(mdp) for rho in satmdp.evaluate(mdp, pi).gain}
        found = satmdp.analyze(mdp, only=["gap", "start_state_gap"], budget=None)
        best = max(gains)
        assert found.start_state_gap == min((best - g for g in gains - {best}), default=None), mdp
        if witness := found.witnesses.get("start_state_gap"):
            assert best - definitions.gain(mdp, witness.policy)[witness.start] == witness.value, mdp
            smaller += found.start_state_gap < found.gap
    assert smaller > count / 4


def test_an_optimal_class_inside_the_one_that_the_optimal_policy_keeps():
    # π* cycles between 0 and 1, but staying in 0 is optimal too, and so is staying in 3.
    # If 0 stays for 1 and 1 stays for 0, state 2 loses only its chance of entering 1.
    mdp = MDP(
        [[{1: 1}, {0: 1}], [{0: 1}, {1: 1}, {3: 1}], [{0: "0.99", 1: "0.01"}], [{3: 1}, {2: 1}]],
        [[1, 1], [1, 0, 0], [0], [1, 0]],
    )
    assert satmdp.start_state_gap(mdp) == definitions.start_state_gap(mdp) == Fraction(1, 100)
    assert satmdp.analyze(mdp, budget=satmdp.Budget(nodes=0)).gap.lower > 0
