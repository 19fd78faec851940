"""The likely kind of a fault. It is a guess for the reader, and never decides a verdict.

A shrunk case has little left that the fault does not need, so its features point at the cause.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.model.distribution import mixture
from satmdp.reference.quantities.model_classes import chain_shape, chain_shapes
from satmdp.reference.quantities.quantity import Shape
from ..judging.answers import Fault
from .problem import Problem, leaves
from .scope import slower_than

_DISCOUNTS = tuple(1 - Fraction(1, n) for n in (10, 20, 100, 1000, 10**4, 10**5))
_SLOW = 50
_VERY_SLOW = Fraction(1000)
_CLOSE = Fraction(1, 100)
_STRICT = Fraction(1, 10**9)


def features(case: Problem) -> list[str]:
    """What is unusual about a small case, as keys of KINDS, the most telling first."""
    mdp, rewards = case.model, set(leaves(case.model.rewards))
    unreachable = case.expected == math.inf or case.expected is False
    shapes = [chain_shape(mdp, case.policy)] if case.policy else list(chain_shapes(mdp))
    if case.radius:
        shapes = []  # the chains of these policies play no part
    found = {
        "row-sum": not case.is_exact_in_floats(),
        "reward-range": min(rewards) < 0 or max(rewards) > 1,
        "size": mdp.num_states > 4,
        "warm-start": any(case.warm_start or ()),
        "confidence-set": case.radius and mdp.num_states > 1,
        "slow-mixing": slower_than(mdp, Fraction(_SLOW)),
        "near-tie": _has_near_tie(case, _CLOSE),
        "tie": case.sigma in rewards,
        "unreachable": unreachable,
        "multichain": any(len(chain.classes) > 1 for chain in shapes),
        "periodic": any(chain.periodic for chain in shapes),
        "transient": any(chain.has_transient_states for chain in shapes),
    }
    return [kind for kind, present in found.items() if present]


def _has_near_tie(case: Problem, within: Fraction) -> bool:
    levels = set(leaves([case.model.rewards, case.sigma]))
    return any(abs(x - y) < within for x, y in combinations(levels, 2))


def _needs_many_sweeps(case: Problem) -> bool:
    """Value iteration waits out a rare move, and also leaves a near-best state only late."""
    return slower_than(case.model, _VERY_SLOW) or _has_near_tie(case, 1 / _VERY_SLOW)


def diagnose(case: Problem, answer: Any, fault: Fault, tolerance: Fraction) -> str:
    """A key of KINDS for a shrunk case."""
    if fault.kind == "hang" and _needs_many_sweeps(case):
        return "too-slow"
    if fault.kind != "value":
        return fault.kind
    first = next(iter(features(case)), "formula")
    if first in ("reward-range", "warm-start"):
        return first
    strict = min(tolerance, _STRICT)
    for kind, other in _mistaken_for(case):
        if other.expected is not None and other.judge(answer, strict) is None:
            return kind
    is_policy = case.row.shape is Shape.POLICY and not case.inputs
    extreme, close = first in ("slow-mixing", "near-tie"), case.is_close(answer)
    if is_policy and (extreme or close) and _is_myopic(case, answer):
        return "discounting"
    return "precision" if close and not extreme else first


def _mistaken_for(case: Problem) -> Iterator[tuple[str, Problem]]:
    """Other questions, which a faulty implementation may be answering."""
    mdp = case.model
    if case.row.mistaken_for and mdp.num_actions > 1:
        yield "other-quantity", replace(case, quantity=case.row.mistaken_for)
    if case.row.shape is Shape.NUMBER and not case.inputs:
        if mdp.num_states == mdp.num_actions > 1:
            swapped = MDP(list(zip(*mdp.transitions, strict=True)), mdp.rewards)
            yield "layout", replace(case, model=swapped)
        for discount in _DISCOUNTS:
            for start in range(mdp.num_states):
                yield "discounting", replace(case, model=_restarting(mdp, discount, start))


def _is_myopic(case: Problem, policy: Any) -> bool:
    """Whether the policy is optimal, from every state, for one of the usual discounts."""
    mdp, exactly = case.model, Fraction(0)
    return any(
        all(
            replace(case, model=_restarting(mdp, discount, s)).judge(policy, exactly) is None
            for s in range(mdp.num_states)
        )
        for discount in _DISCOUNTS
    )


def _restarting(mdp: MDP, discount: Fraction, start: int) -> MDP:
    """A model whose gains are (1 − discount) times the discounted values of `start`."""
    restart, shares = {start: Fraction(1)}, (discount, 1 - discount)
    rows = [[mixture((row, restart), shares) for row in rows] for rows in mdp.transitions]
    return MDP(rows, mdp.rewards)
