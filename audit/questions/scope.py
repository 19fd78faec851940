"""Which cases are fair: what the code claims to handle, and how hard a case may be."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from satmdp.reference import MDP, InvalidInput, hitting_times, worst_case_diameter
from satmdp.reference.display.digits import brief
from satmdp.reference.model.float_intake import read_number
from satmdp.reference.model.rationals import whole_number
from satmdp.reference.quantities.model_classes import (
    chain_shapes,
    has_properties,
    properties,
    read_classes,
)
from satmdp.reference.quantities.table import QUANTITIES
from satmdp.reference.results import Extended
from .jumps import is_clear_of_jumps
from .problem import Problem

DEFAULT_TOLERANCE = 1e-6
DEFAULT_MIN_PROBABILITY = 1e-6
DEFAULT_MAX_DIAMETER = 1e6
_FINEST_EXPONENT = 48
# The few cases in decimals move by under 1e-15 when rounded, which this tolerance covers.
_COVERS_ROUNDING = Fraction(1, 10**12)

Number = float | str | Fraction


@dataclass(frozen=True)
class Scope:
    assume: tuple[str, ...]
    tolerance: Fraction
    min_probability: Fraction
    max_diameter: Extended
    any_rewards: bool
    min_states: int = 1

    @property
    def properties(self) -> frozenset[str]:
        """What the assumed classes guarantee."""
        return properties(self.assume, "audit")

    @property
    def rarest_exponent(self) -> int:
        """The largest k for which a probability of 2⁻ᵏ, and a wait of 2ᵏ steps, are allowed."""
        return min(
            _largest_exponent(self.min_probability), _largest_exponent(1 / self.max_diameter)
        )

    @property
    def closest_exponent(self) -> int:
        """The largest k for which a difference of 2⁻ᵏ is clearly more than the tolerance."""
        return _largest_exponent(self.tolerance * 3 / 2)

    def admits(self, case: Problem) -> bool:
        """Whether a wrong answer to this case is the implementation's fault."""
        mdp = case.model
        if mdp.num_states < self.min_states or (case.lookahead or 0) > self.max_diameter:
            return False
        rows = [row for rows in mdp.transitions for row in rows]
        if any(Fraction(min(row.weights), row.total) < self.min_probability for row in rows):
            return False
        if not self.any_rewards and not all(0 <= r <= 1 for rs in mdp.rewards for r in rs):
            return False
        if self.tolerance < _COVERS_ROUNDING and not case.is_exact_in_floats():
            return False
        if not has_properties(mdp, self.properties):
            return False
        if slower_than(mdp, self.max_diameter) or case.expected is None:
            return False
        return is_clear_of_jumps(case, self.tolerance * 3 / 2)


def read_scope(
    quantity: str,
    assume: str | Iterable[str] | None,
    tolerance: Number,
    min_probability: Number,
    max_diameter: Number,
    any_rewards: bool,
    min_states: int,
) -> Scope:
    """The options, checked. Without `assume`, the quantity's row says what is assumed."""
    if assume is None:
        row = QUANTITIES.get(quantity) if isinstance(quantity, str) else None
        assume = row.audited_on if row else "communicating"
    classes = read_classes(assume)
    least = read_number(min_probability, "min_probability")
    if not 0 <= least <= 1:
        raise InvalidInput(f"min_probability must lie in [0, 1], not {brief(least)}")
    unlimited = max_diameter in (math.inf, "inf")
    longest = math.inf if unlimited else read_number(max_diameter, "max_diameter")
    if longest < 1:
        raise InvalidInput(f"max_diameter must be at least 1, not {brief(longest)}")
    fewest = whole_number(min_states, "min_states", least=1)
    return Scope(classes, read_tolerance(tolerance), least, longest, bool(any_rewards), fewest)


def read_tolerance(tolerance: Number) -> Fraction:
    value = read_number(tolerance, "tolerance")
    if not 0 <= value < 1:
        raise InvalidInput(f"tolerance must be at least 0 and below 1, not {brief(value)}")
    return value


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
        for chain in chain_shapes(mdp)
        if len(chain.classes) > 1 and chain.has_transient_states
    )


def _largest_exponent(least: Extended) -> int:
    return max(k for k in range(_FINEST_EXPONENT + 1) if k == 0 or Fraction(1, 2**k) >= least)
