"""Storm's exact mode, on models too large to enumerate."""

import math
import runpy
from functools import partial
from pathlib import Path

import pytest
from random_models import random_model

import satmdp

pytest.importorskip("stormpy")
pytest.importorskip("mdptoolbox")
PEERS = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "peers.py"))


@pytest.mark.parametrize(
    "name",
    [
        *("garnet:states=14", "garnet:states=16,successors=2,seed=3", "ergodic:states=10"),
        *("riverswim:states=40", "riverswim-reversed:states=40", "grid:size=4", "torus:size=4"),
    ],
)
def test_gain_and_diameter(name):
    mdp = satmdp.load(name)
    assert satmdp.optimal_gain(mdp) == PEERS["storm_gain"](mdp)()
    assert satmdp.diameter(mdp) == PEERS["storm_diameter"](mdp)()


def by_storm(mdp, query):
    found = PEERS["storm_values"](mdp, query)()
    texts = (str(found.get_value(state)) for state in range(mdp.num_states))
    return tuple(math.inf if "inf" in text else PEERS["fraction"](text) for text in texts)


def test_every_query_that_storm_has(request):
    models = [satmdp.load(name) for name in ("garnet:states=30,successors=2", "grid:size=4")]
    models += map(random_model, range(request.config.getoption("--models") // 5))
    for mdp in models:
        target = mdp.num_states - 1
        goal = f'[F "s{target}"]'
        times = satmdp.compute(mdp, "hitting_times", target=target)
        assert times == by_storm(mdp, f'R{{"steps"}}min=? {goal}'), mdp
        # Storm's totals need rewards that are not negative, and are infinite where ours are None.
        costs = satmdp.MDP(mdp.transitions, [[abs(r) for r in row] for row in mdp.rewards])
        totals = satmdp.compute(costs, "total_rewards", target=target, minimize=True)
        totals = tuple(math.inf if total is None else total for total in totals)
        assert totals == by_storm(costs, f'R{{"r"}}min=? {goal}'), mdp
        for way in ("max", "min"):
            ours = partial(satmdp.compute, costs, minimize=way == "min")
            assert ours("reach_probabilities", target=target) == by_storm(costs, f"P{way}=? {goal}")
            assert ours("horizon_values", horizon=6) == by_storm(costs, f'R{{"r"}}{way}=? [C<=6]')
            if mdp.num_states < 10:
                assert ours("optimal_gains") == by_storm(costs, f'R{{"r"}}{way}=? [LRA]'), mdp
            # A discount is a chance of stopping, which Storm's exact engine can take.
            stopping = satmdp.MDP(
                [
                    [
                        {**{j: p * 9 / 10 for j, p in row.items()}, target + 1: "1/10"}
                        for row in rows
                    ]
                    for rows in mdp.transitions
                ]
                + [[{target + 1: 1}]],
                [*costs.rewards, [0]],
            )
            expected = by_storm(stopping, f'R{{"r"}}{way}=? [F "s{target + 1}"]')[:-1]
            assert ours("discounted_values", discount="9/10") == expected, mdp
