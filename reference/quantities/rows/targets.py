"""Getting to a set of states."""

from functools import partial
from typing import Any

from satmdp.reference import definitions
from satmdp.reference.solvers.graph import whole
from satmdp.reference.solvers.times.hitting import least_times
from satmdp.reference.solvers.totals.targets import reach_probabilities, total_rewards
from satmdp.reference.solvers.workbench import Workbench
from ..quantity import Quantity, Shape
from .combinators import MINIMIZE, or_least, under_policy

_Target = tuple[int, ...]


def _chances(bench: Workbench, target: _Target, minimize: bool = False) -> Any:
    return reach_probabilities(bench.mdp, target, minimize)


def _times(bench: Workbench, target: _Target, minimize: bool = False) -> Any:
    """These are the least already."""
    return tuple(least_times(bench.mdp, whole(bench.mdp), set(target))[0])


def _totals(bench: Workbench, target: _Target) -> Any:
    return total_rewards(bench.mdp, target)


_row = partial(Quantity, audited_on="any")

# fmt: off
ROWS = (
    _row(
        "reach_probabilities", "the greatest chance of ever reaching the target, from each state",
        ("target",), Shape.PER_STATE, _chances, definitions.reach_probabilities,
        options=MINIMIZE, in_summary=True, claims=("reach_probabilities",),
    ),
    _row(
        "hitting_times", "the least expected steps to the target; inf if no policy is sure of it",
        ("target",), Shape.PER_STATE, _times, definitions.least_hitting_times,
        options=MINIMIZE, in_summary=True, claims=("hitting_times",),
    ),
    _row(
        "total_rewards",
        "the best expected reward until the target, among policies that are sure to reach it; "
        "None where none is, and inf where it is unbounded",
        ("target",), Shape.PER_STATE, or_least(_totals), definitions.total_rewards,
        options=MINIMIZE, in_summary=True,
    ),
    _row(
        "policy_reach_probabilities", "the policy's chance of ever reaching the target",
        ("policy", "target"), Shape.PER_STATE, under_policy(_chances),
        definitions.policy_reach_probabilities,
        in_summary=True, claims=("reach_probabilities",),
    ),
    _row(
        "policy_hitting_times", "the policy's expected steps to the target",
        ("policy", "target"), Shape.PER_STATE, under_policy(_times), definitions.hitting_times,
        in_summary=True, claims=("hitting_times",),
    ),
    _row(
        "policy_total_rewards",
        "the policy's expected reward until the target; None where it may be missed",
        ("policy", "target"), Shape.PER_STATE, under_policy(_totals),
        definitions.policy_total_rewards,
        in_summary=True,
    ),
)
