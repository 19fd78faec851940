"""The chance of reaching a target, and the reward earned on the way."""

import math
from collections.abc import Collection
from fractions import Fraction
from operator import attrgetter

from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Extended
from ..graph import Box, almost_sure, closed_part, reaching, whole
from .by_components import totals_until_exit
from .gains_by_components import component_gain, components_of

_ZERO, _ONE = Fraction(0), Fraction(1)
_successors = attrgetter("successors")
QUICK_SWEEPS = 6


def reach_probabilities(
    mdp: MDP, target: Collection[int], minimize: bool = False
) -> tuple[Fraction, ...]:
    """The graph gives the states with 0 and with 1. The rest are totals until one of those."""
    goal = set(target)
    possible = _with_a_chance(mdp, goal, minimize)
    if len(possible) == mdp.num_states:
        return (_ONE,) * mdp.num_states
    box = {state: range(len(mdp.transitions[state])) for state in sorted(possible - goal)}
    if minimize:
        never = possible.symmetric_difference(range(mdp.num_states))
        sure = possible - reaching(mdp, box, never) if box else goal
    else:
        sure = goal | almost_sure(mdp, box, goal).keys()
    exits = [_ONE if state in sure else _ZERO for state in range(mdp.num_states)]
    between = {state: actions for state, actions in box.items() if state not in sure}
    # These states can all be left for good. When minimising, every policy leaves them.
    return tuple(totals_until_exit(mdp, between, {}, exits, -1 if minimize else 1))


def _with_a_chance(mdp: MDP, goal: set[int], minimize: bool) -> set[int]:
    """The states with a positive chance. A few sweeps usually find them, and need no graph."""
    attached = set(goal)
    left = [state for state in range(mdp.num_states) if state not in attached]
    for _ in range(QUICK_SWEEPS):
        missed = []
        for state in reversed(left):
            apart = map(attached.isdisjoint, map(_successors, mdp.transitions[state]))
            if any(apart) if minimize else all(apart):
                missed.append(state)
            else:
                attached.add(state)
        if len(missed) in (0, len(left)):
            return attached
        left = missed
    box = {state: range(len(mdp.transitions[state])) for state in left}
    if minimize:
        return attached | (box.keys() - closed_part(mdp, box).keys())
    return reaching(mdp, box, attached)


def total_rewards(mdp: MDP, target: Collection[int]) -> tuple[Extended | None, ...]:
    """The greatest total until the target, among the policies that are sure to reach it.

    It is unbounded where such a policy can first go round a class with a positive gain.
    """
    goal = set(target)
    sure = almost_sure(mdp, whole(mdp), goal)
    paying = [s for part in components_of(mdp, sure) if _pays(mdp, part) for s in part]
    unbounded = reaching(mdp, sure, paying)
    box = {state: actions for state, actions in sure.items() if state not in unbounded}
    totals = totals_until_exit(mdp, box, dict(enumerate(mdp.rewards)), [_ZERO] * mdp.num_states, 1)
    return tuple(
        math.inf if state in unbounded else total if state in box or state in goal else None
        for state, total in enumerate(totals)
    )


def _pays(mdp: MDP, component: Box) -> bool:
    rewards = [mdp.rewards[state][a] for state, actions in component.items() for a in actions]
    return max(rewards) > 0 and (min(rewards) >= 0 or component_gain(mdp, component) > 0)
