"""The likely kind of a fault. It is a guess for the reader, and never decides a verdict.

A shrunk case has little left that the fault does not need, so its features point at the cause.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.solvers.graph import communicates

from ..questions.bound_case import AnyCase, BoundCase
from ..questions.case import Case
from ..questions.chain_shapes import chain_of, chains, slower_than
from ..questions.scope import is_exact_in_floats, leaves
from .answers import Fault
from .verdict import judge

KINDS = {
    "exception": "the code raised an error",
    "nan": "the answer holds a NaN",
    "shape": "the answer has the wrong shape or type",
    "hang": "the code does not end, or needs a longer --timeout",
    "too-slow": "no answer in time on a rare move or a near-tie, as with sound value iteration:\n"
    "  state its limits, such as --max-diameter 1000 --tolerance 1e-3, or raise --timeout",
    "crash": "the process died",
    "protocol": "the program's output is not the reply that was asked for",
    "unrepeatable": "the answer depends on earlier calls, or on chance",
    "formula": "wrong on a plain case: check the definition, the signs and the indices first",
    "degenerate": "one state, one action or no reward is mishandled",
    "layout": "the axes of P or R are read in another order: see the layout",
    "other-quantity": "the answer is right for another quantity",
    "discounting": "the near future stands in for the long run: a discount, or an early stop",
    "precision": "the answer is close: a loose stopping rule, or rounding",
    "slow-mixing": "an iteration cap or stopping rule ends too early, or rare moves are dropped",
    "periodic": "an iteration does not settle on a periodic chain, and may end silently at a cap",
    "multichain": "one recurrent class is assumed where there are several",
    "transient": "a state that is left for good, or may be missed, is mishandled",
    "unreachable": "a state that cannot be reached is mishandled",
    "tie": "equal values are told apart, or < and ≤ are confused",
    "near-tie": "values that differ by more than the tolerance are taken for equal",
    "reward-range": "rewards are assumed to lie in [0, 1]",
    "row-sum": "a row of floats is expected to sum to exactly 1",
    "size": "only larger models fail: too few sweeps, or states in the wrong order",
    "confidence-set": "the best row within the L1 radius is not found",
    "warm-start": "the starting values matter: are the states sorted in the first sweep?",
}
_DISCOUNTS = tuple(1 - Fraction(1, n) for n in (10, 20, 100, 1000, 10**4, 10**5))
_CONFUSED = (
    ("diameter", "worst_case_diameter"),
    ("gap", "start_state_gap"),
    ("min_sigma_gap", "max_sigma_gap"),
)
_SLOW = 50
_VERY_SLOW = Fraction(1000)
_CLOSE = Fraction(1, 100)
_STRICT = Fraction(1, 10**9)


def features(case: AnyCase) -> list[str]:
    """What is unusual about a small case, as keys of KINDS, the most telling first."""
    if isinstance(case, BoundCase):
        return []
    mdp, rewards = case.model, set(leaves(case.model.rewards))
    about_time = case.quantity in ("diameter", "communicating")
    shapes = [chain_of(mdp, case.policy)] if case.policy else list(chains(mdp))
    if about_time or case.radius:
        shapes = []  # the chains of these policies play no part
    found = {
        "row-sum": not is_exact_in_floats(case),
        "reward-range": min(rewards) < 0 or max(rewards) > 1,
        "size": mdp.num_states > 4,
        "warm-start": any(case.warm_start or ()),
        "confidence-set": case.radius and mdp.num_states > 1,
        "slow-mixing": slower_than(mdp, Fraction(_SLOW)),
        "near-tie": _has_near_tie(case, _CLOSE),
        "tie": case.sigma in rewards,
        "unreachable": about_time and not communicates(mdp),
        "multichain": any(len(chain.classes) > 1 for chain in shapes),
        "periodic": any(chain.periodic for chain in shapes),
        "transient": any(chain.has_transient_states for chain in shapes),
    }
    return [kind for kind, present in found.items() if present]


def _has_near_tie(case: Case, within: Fraction) -> bool:
    levels = set(leaves([case.model.rewards, case.sigma]))
    return any(abs(x - y) < within for x, y in combinations(levels, 2))


def _needs_many_sweeps(case: Case) -> bool:
    """Value iteration waits out a rare move, and also leaves a near-best state only late."""
    return slower_than(case.model, _VERY_SLOW) or _has_near_tie(case, 1 / _VERY_SLOW)


def is_close(case: AnyCase, answer: Any) -> bool:
    """Whether a wrong answer is right to two digits."""
    return judge(case, answer, _CLOSE) is None


def diagnose(case: AnyCase, answer: Any, fault: Fault, tolerance: Fraction) -> str:
    """A key of KINDS for a shrunk case."""
    if fault.kind == "hang" and isinstance(case, Case) and _needs_many_sweeps(case):
        return "too-slow"
    if fault.kind != "value":
        return fault.kind
    first = next(iter(features(case)), "formula")
    if isinstance(case, BoundCase) or first in ("reward-range", "warm-start"):
        return first
    strict = min(tolerance, _STRICT)
    for kind, other in _mistaken_for(case):
        if other.expected is not None and judge(other, answer, strict) is None:
            return kind
    extreme, close = first in ("slow-mixing", "near-tie"), is_close(case, answer)
    if case.quantity == "optimal_policy" and (extreme or close) and _is_myopic(case, answer):
        return "discounting"
    return "precision" if close and not extreme else first


def _mistaken_for(case: Case) -> Iterator[tuple[str, Case]]:
    """Other questions, which a faulty implementation may be answering."""
    for pair in _CONFUSED:
        if case.quantity in pair and case.model.num_actions > 1:
            yield "other-quantity", replace(case, quantity=pair[pair[0] == case.quantity])
    mdp = case.model
    if mdp.num_states == mdp.num_actions > 1 and case.quantity == "optimal_gain":
        swapped = MDP(list(zip(*mdp.transitions, strict=True)), mdp.rewards)
        yield "layout", replace(case, model=swapped)
    if case.quantity == "optimal_gain":
        for discount in _DISCOUNTS:
            for start in range(mdp.num_states):
                yield "discounting", replace(case, model=_restarting(mdp, discount, start))


def _is_myopic(case: Case, policy: Any) -> bool:
    """Whether the policy is optimal, from every state, for one of the usual discounts."""
    mdp, exactly = case.model, Fraction(0)
    return any(
        all(
            judge(replace(case, model=_restarting(mdp, discount, s)), policy, exactly) is None
            for s in range(mdp.num_states)
        )
        for discount in _DISCOUNTS
    )


def _restarting(mdp: MDP, discount: Fraction, start: int) -> MDP:
    """A model whose gains are (1 − discount) times the discounted values of `start`."""
    states = range(mdp.num_states)
    return MDP(
        [
            [
                [discount * row.get(s, 0) + (1 - discount) * (s == start) for s in states]
                for row in rows
            ]
            for rows in mdp.transitions
        ],
        mdp.rewards,
    )
