"""Properties that every policy of a small model has, found by enumerating them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from satmdp.reference import MDP, hitting_times, worst_case_diameter
from satmdp.reference.results import Extended, Policy


@dataclass(frozen=True)
class Chain:
    """The shape of one policy's chain."""

    policy: Policy
    classes: tuple[frozenset[int], ...]
    periodic: bool

    @property
    def recurrent(self) -> frozenset[int]:
        return frozenset[int]().union(*self.classes)

    @property
    def has_transient_states(self) -> bool:
        return len(self.recurrent) < len(self.policy)


def chains(mdp: MDP) -> Iterator[Chain]:
    """The chain of every deterministic policy."""
    for policy in product(*(range(len(rows)) for rows in mdp.transitions)):
        yield chain_of(mdp, policy)


def chain_of(mdp: MDP, policy: Policy) -> Chain:
    """Its recurrent classes, and whether one of them is periodic."""
    successors = [mdp.transitions[s][a].successors for s, a in enumerate(policy)]
    depths = [_depths(successors, state) for state in range(len(policy))]
    roots = [
        s for s, seen in enumerate(depths) if s == min(seen) and all(s in depths[t] for t in seen)
    ]
    # A class's period is the gcd of the amounts by which its edges fall short of going deeper.
    periods = (
        math.gcd(*(depth[s] + 1 - depth[t] for s in depth for t in successors[s]))
        for depth in map(depths.__getitem__, roots)
    )
    return Chain(policy, tuple(frozenset(depths[s]) for s in roots), max(periods) > 1)


def slower_than(mdp: MDP, limit: Extended) -> bool:
    """Whether some policy needs more steps than `limit`, in expectation, to reach a state that
    it is sure to reach, or to settle in a recurrent class.

    These times bound the condition of every linear system that a solver can meet.
    """
    # What can be reached is reached within S steps with at least this probability.
    likelihood = math.prod(
        min(Fraction(min(row.weights), row.total) for row in rows) for rows in mdp.transitions
    )
    if Fraction(mdp.num_states) / likelihood <= limit:
        return False
    return worst_case_diameter(mdp, budget=None) > limit or any(
        max(hitting_times(mdp, chain.recurrent, policy=chain.policy)) > limit
        for chain in chains(mdp)
        if len(chain.classes) > 1 and chain.has_transient_states
    )


def _depths(successors: Sequence[Sequence[int]], source: int) -> dict[int, int]:
    depth, order = {source: 0}, [source]
    for state in order:
        for successor in successors[state]:
            if successor not in depth:
                depth[successor] = depth[state] + 1
                order.append(successor)
    return depth
