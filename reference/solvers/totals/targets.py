"""The chance of reaching a target, and the reward earned on the way."""

import math
from collections.abc import Collection
from fractions import Fraction
from operator import attrgetter

from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Extended
from ..chains import weighted_sum
from ..gain.communicating import optimise
from ..graph import Box, almost_sure, closed_part, end_components, reaching, route, whole
from .policy_iteration import best_totals

_ONE = Fraction(1)
_successors = attrgetter("successors")
_QUICK_SWEEPS = 4


def reach_probabilities(
    mdp: MDP, target: Collection[int], minimize: bool = False
) -> tuple[Fraction, ...]:
    """The graph gives the states with 0 and with 1. For the rest, arriving at a 1 earns 1."""
    if _all_reach(mdp, target, minimize):
        return (_ONE,) * mdp.num_states
    goal = set(target)
    box = {state: actions for state, actions in whole(mdp).items() if state not in goal}
    if minimize:
        never = closed_part(mdp, box).keys()
        possible = box.keys() - never
        sure = goal | (box.keys() - reaching(mdp, box, never))
    else:
        possible = reaching(mdp, box, goal)
        sure = goal | almost_sure(mdp, box, goal).keys()
    # No policy can stay here for good if it minimises; otherwise the route is one that leaves.
    between = {state: box[state] for state in sorted(possible - sure)}
    start = dict.fromkeys(between, 0) | route(mdp, between, sure)
    is_sure = [int(state in sure) for state in range(mdp.num_states)]
    earned = {
        state: [Fraction(weighted_sum(row, is_sure), row.total) for row in mdp.transitions[state]]
        for state in between
    }
    chances = best_totals(mdp, between, earned, start, -1 if minimize else 1)[0].fractions()
    return tuple(_ONE if state in sure else chance for state, chance in enumerate(chances))


def _all_reach(mdp: MDP, target: Collection[int], minimize: bool) -> bool:
    """Whether a few sweeps show a positive chance from every state, which makes each chance 1."""
    attached = set(target)
    left = [state for state in range(mdp.num_states) if state not in attached]
    for _ in range(_QUICK_SWEEPS):
        missed = []
        for state in reversed(left):
            apart = map(attached.isdisjoint, map(_successors, mdp.transitions[state]))
            if any(apart) if minimize else all(apart):
                missed.append(state)
            else:
                attached.add(state)
        left = missed
    return not left


def total_rewards(mdp: MDP, target: Collection[int]) -> tuple[Extended | None, ...]:
    """The greatest total until the target, among the policies that are sure to reach it.

    It is unbounded where such a policy can first go round a class with a positive gain.
    """
    goal = set(target)
    sure = almost_sure(mdp, whole(mdp), goal)
    paying = [s for part in end_components(mdp, sure) if _pays(mdp, part) for s in part]
    unbounded = reaching(mdp, sure, paying)
    box = {state: actions for state, actions in sure.items() if state not in unbounded}
    totals = best_totals(mdp, box, mdp.rewards, route(mdp, box, goal), 1)[0].fractions()
    return tuple(
        math.inf if state in unbounded else total if state in box or state in goal else None
        for state, total in enumerate(totals)
    )


def _pays(mdp: MDP, component: Box) -> bool:
    rewards = [mdp.rewards[state][a] for state, actions in component.items() for a in actions]
    return max(rewards) > 0 and (min(rewards) >= 0 or optimise(mdp, component).gain > 0)
