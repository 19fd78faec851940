"""Which cases are fair: what the code claims to handle, and how hard a case may be."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from satmdp.reference import InvalidInput
from satmdp.reference.errors import quoted
from satmdp.reference.model.rationals import brief
from satmdp.reference.results import Extended
from satmdp.reference.solvers.graph import communicates

from ..judging.by_shape import GAPS
from .case import Case, read_number
from .chain_shapes import chains, slower_than

CLASSES = ("any", "communicating", "unichain", "ergodic", "aperiodic")
DEFAULT_MIN_PROBABILITY = 1e-6
DEFAULT_MAX_DIAMETER = 1e6
# Multiples of this in [0, 1] are floats, and so are their sums up to 1.
_GRID = 2**52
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

    def admits(self, case: Case) -> bool:
        """Whether a wrong answer to this case is the implementation's fault."""
        mdp = case.model
        rows = [row for rows in mdp.transitions for row in rows]
        if any(Fraction(min(row.weights), row.total) < self.min_probability for row in rows):
            return False
        if not self.any_rewards and not all(0 <= r <= 1 for rs in mdp.rewards for r in rs):
            return False
        if self.tolerance < _COVERS_ROUNDING and not is_exact_in_floats(case):
            return False
        if "communicating" in self.assume and not communicates(mdp):
            return False
        if {"unichain", "ergodic", "aperiodic"}.intersection(self.assume) and any(
            ("unichain" in self.assume and len(chain.classes) > 1)
            or ("ergodic" in self.assume and len(chain.classes[0]) < mdp.num_states)
            or ("aperiodic" in self.assume and chain.periodic)
            for chain in chains(mdp)
        ):
            return False
        if slower_than(mdp, self.max_diameter) or case.expected is None:
            return False
        # A gap jumps when two gains merge, and gains within the tolerance may be taken for equal.
        return case.quantity not in GAPS or case.expected > self.tolerance * 3 / 2


def read_scope(
    assume: str | Iterable[str],
    tolerance: Number,
    min_probability: Number,
    max_diameter: Number,
    any_rewards: bool,
) -> Scope:
    """The options, checked."""
    listed = isinstance(assume, Iterable) and not isinstance(assume, str)
    names = {str(name).strip() for name in (assume if listed else str(assume).split(","))}
    for name in sorted(names.difference(CLASSES)):
        raise InvalidInput(f"cannot assume {quoted(name)}; choose from {', '.join(CLASSES)}")
    if names <= {"aperiodic"}:
        names.add("communicating")
    least = read_number(min_probability, "min_probability")
    if not 0 <= least <= 1:
        raise InvalidInput(f"min_probability must lie in [0, 1], not {brief(least)}")
    unlimited = max_diameter in (math.inf, "inf")
    longest = math.inf if unlimited else read_number(max_diameter, "max_diameter")
    if longest < 1:
        raise InvalidInput(f"max_diameter must be at least 1, not {brief(longest)}")
    ordered = tuple(name for name in CLASSES if name in names)
    return Scope(ordered, read_tolerance(tolerance), least, longest, bool(any_rewards))


def read_tolerance(tolerance: Number) -> Fraction:
    value = read_number(tolerance, "tolerance")
    if not 0 <= value < 1:
        raise InvalidInput(f"tolerance must be at least 0 and below 1, not {brief(value)}")
    return value


def is_exact_in_floats(case: Case) -> bool:
    """Whether the floats are the case itself, with rows that sum to 1 in any order."""
    rows = (row for rows in case.model.transitions for row in rows)
    others = leaves([case.model.rewards, case.sigma, case.radius, case.warm_start])
    return all(_GRID % row.total == 0 for row in rows) and all(float(x) == x for x in others)


def leaves(nested: Any) -> Iterator[Fraction]:
    """The numbers in nested lists and tuples, without the Nones."""
    if isinstance(nested, list | tuple):
        for entry in nested:
            yield from leaves(entry)
    elif nested is not None:
        yield nested


def _largest_exponent(least: Extended) -> int:
    return max(k for k in range(_FINEST_EXPONENT + 1) if k == 0 or Fraction(1, 2**k) >= least)
