"""What a search under a budget returns."""

from fractions import Fraction
from typing import NamedTuple

from ..results import Enclosure, Extended, Witness


class Outcome(NamedTuple):
    """The value or an enclosure of it, and the best witness found."""

    value: Extended | Enclosure
    witness: Witness


def outcome(witness: Witness, other_end: Extended | None = None) -> Outcome:
    """The witness's value if nothing is left open, else the range from it to the other end."""
    assert isinstance(witness.value, Fraction)
    if other_end is None or other_end == witness.value:
        return Outcome(witness.value, witness)
    return Outcome(Enclosure(*sorted([witness.value, other_end])), witness)
