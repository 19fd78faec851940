"""The chance of reaching a target, and the reward earned on the way."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from operator import attrgetter

from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Extended
from ..chains import weighted_sum
from ..gain.communicating import optimise
from ..graph import Box, almost_sure, closed_part, end_components, reaching, route, whole
from .policy_iteration import best_totals

_ZERO, _ONE = Fraction(0), Fraction(1)
_successors = attrgetter("successors")
QUICK_SWEEPS = 6


def reach_probabilities(
    mdp: MDP, target: Collection[int], minimize: bool = False
) -> tuple[Fraction, ...]:
    """The graph gives the states with 0 and with 1. For the rest, arriving at a 1 earns 1."""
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
    is_sure = [int(state in sure) for state in range(mdp.num_states)]
    chances: Sequence[Fraction] = [_ZERO] * mdp.num_states
    if between := {state: actions for state, actions in box.items() if state not in sure}:
        earned = {
            s: [Fraction(weighted_sum(row, is_sure), row.total) for row in mdp.transitions[s]]
            for s in between
        }
        # The route leaves these states for good. When minimising, every policy does.
        start = route(mdp, between, sure)
        chances = best_totals(mdp, between, earned, start, -1 if minimize else 1)[0].fractions()
    return tuple(_ONE if one else chance for one, chance in zip(is_sure, chances, strict=True))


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
