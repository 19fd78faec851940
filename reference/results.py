"""What the solvers return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from typing import Any

from .display.blocks import Block
from .display.digits import to_decimal, to_text
from .display.result import Result

# A rational, or math.inf: the only float that is ever reported.
Extended = Fraction | float
Policy = tuple[int, ...]


@dataclass(frozen=True)
class Enclosure(Result):
    """A value known only to lie in [lower, upper]. Both ends are rigorous."""

    lower: Extended
    upper: Extended

    def __contains__(self, value: "Extended | Decimal | str | Enclosure") -> bool:
        """Exact, with a float at its binary value. Another enclosure must lie wholly inside."""
        lower, upper = ends(Fraction(value) if isinstance(value, str | Decimal) else value)
        return self.lower <= lower and upper <= self.upper

    def to_json(self) -> dict[str, Any]:
        """The two ends, as strings."""
        return {"lower": to_text(self.lower), "upper": to_text(self.upper)}

    def _blocks(self) -> Iterable[Block]:
        lower = to_decimal(self.lower, rounding=ROUND_FLOOR)
        yield f"[{lower}, {to_decimal(self.upper, rounding=ROUND_CEILING)}]"


@dataclass(frozen=True)
class Witness(Result):
    """A policy that attains `value` from `start` (to `target`, where the value is a time).

    Where the quantity is an Enclosure, `value` is the end that is attained.
    """

    value: Extended
    policy: Policy
    start: int
    target: int | None = None


@dataclass(frozen=True)
class Evaluation(Result):
    """One policy in the long run.

    `gain` and `bias` have an entry for each state. `stationary_distributions[i]` maps each
    state of `recurrent_classes[i]` to its mass. Classes are ordered by their lowest state.
    """

    gain: tuple[Fraction, ...]
    bias: tuple[Fraction, ...]
    recurrent_classes: tuple[tuple[int, ...], ...]
    stationary_distributions: tuple[Mapping[int, Fraction], ...]


@dataclass(frozen=True)
class Solution(Result):
    """A solution of the optimality equations, and a policy that is greedy for it.

    `bias` is the policy's own. In a communicating model the policy has one recurrent class.
    """

    gain: tuple[Fraction, ...]
    bias: tuple[Fraction, ...]
    policy: Policy


def ends(value: Extended | Enclosure) -> tuple[Extended, Extended]:
    """The least and the greatest that the value can be."""
    return (value.lower, value.upper) if isinstance(value, Enclosure) else (value, value)


def between(lower: Fraction, upper: Extended) -> Fraction | Enclosure:
    """The value itself where the two ends meet."""
    return lower if lower == upper else Enclosure(lower, upper)


def decimal(value: Extended | Enclosure) -> str:
    """Six digits. The ends of an enclosure are rounded outward."""
    return str(value) if isinstance(value, Enclosure) else to_decimal(value)
