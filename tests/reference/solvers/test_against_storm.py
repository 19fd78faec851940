"""Storm's exact mode, on models too large to enumerate."""

import runpy
from pathlib import Path

import pytest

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
