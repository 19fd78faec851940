"""What the solvers return."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from .display.result import any_digits

# A rational, or math.inf: the only float that is ever reported.
Extended = Fraction | float
Policy = tuple[int, ...]


@any_digits
@dataclass(frozen=True)
class Enclosure:
    """A value known only to lie in [lower, upper]. Both ends are rigorous."""

    lower: Extended
    upper: Extended


@any_digits
@dataclass(frozen=True)
class Witness:
    """A policy that attains `value` from `start` (to `target`, where the value is a time).

    Where the quantity is an Enclosure, `value` is the end that is attained.
    """

    value: Extended
    policy: Policy
    start: int
    target: int | None = None


@any_digits
@dataclass(frozen=True)
class Evaluation:
    """One policy in the long run.

    `gain` and `bias` have an entry for each state. `stationary_distributions[i]` maps each
    state of `recurrent_classes[i]` to its mass. Classes are ordered by their lowest state.
    """

    gain: tuple[Fraction, ...]
    bias: tuple[Fraction, ...]
    recurrent_classes: tuple[tuple[int, ...], ...]
    stationary_distributions: tuple[Mapping[int, Fraction], ...]


@any_digits
@dataclass(frozen=True)
class Solution:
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
