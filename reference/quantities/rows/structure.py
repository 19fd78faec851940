"""Sizes, and what follows from the graph of transitions alone."""

import math

from satmdp.reference import definitions
from ..quantity import Quantity, Shape

# fmt: off
ROWS = (
    Quantity(
        "states", "the number of states",
        (), Shape.COUNT, lambda bench: bench.mdp.num_states, lambda mdp: len(mdp.rewards),
        symbol="S", in_summary=True,
    ),
    Quantity(
        "actions", "the largest number of actions in a state",
        (), Shape.COUNT, lambda bench: bench.mdp.num_actions,
        lambda mdp: max(map(len, mdp.rewards)),
        symbol="A", in_summary=True,
    ),
    Quantity(
        "communicating", "whether each state can reach each other under some policy",
        (), Shape.TRUTH, lambda bench: bench.communicating,
        lambda mdp: definitions.diameter(mdp) < math.inf,
        in_summary=True, claims=("diameter",),
    ),
)
