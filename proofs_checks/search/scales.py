"""Random numbers on a logarithmic scale. They have few digits, so exact arithmetic stays cheap."""

import math
from fractions import Fraction
from random import Random

from satmdp.reference.results import Extended

_FACTORS = [Fraction(x) for x in ("1.01", "1.1", "1.25", "1.5", "2", "2", "3", "10", "10", "1000")]
_DIGITS = 3
_FINEST = Fraction(1, 10**15)


def factor(rng: Random) -> Fraction:
    """A step up or down, small or large."""
    return rng.choice(_FACTORS) ** rng.choice((1, -1))


def small(rng: Random) -> Fraction:
    """A number from 1e-9 to 1/2."""
    return Fraction(rng.choice((1, 1, 2, 5)), 10 ** rng.choice((1, 1, 1, 2, 2, 3, 3, 4, 6, 9)))


def share(rng: Random) -> Fraction:
    """A number strictly between 0 and 1: a plain one, or one near either end."""
    if rng.random() < 0.4:
        whole = rng.choice((2, 2, 3, 4, 5, 10))
        return Fraction(rng.randrange(1, whole), whole)
    return small(rng) if rng.random() < 0.5 else 1 - small(rng)


def unit(rng: Random) -> Fraction:
    """A share, 0 or 1."""
    return share(rng) if rng.random() < 0.4 else Fraction(rng.randrange(2))


def rounded(value: Fraction, digits: int = _DIGITS) -> Fraction:
    """With that many significant digits, and 0 if it is very small."""
    if abs(value) < _FINEST:
        return Fraction(0)
    return round(value, digits - 1 - math.floor(math.log10(abs(value))))


def tilted(part: Fraction, whole: Fraction, by: Fraction) -> Fraction:
    """The part, with its odds against the rest multiplied. The smaller of the two is rounded."""
    exact = whole * part * by / (part * by + whole - part)
    return rounded(exact) if 2 * exact <= whole else whole - rounded(whole - exact)


def moved(value: Fraction, rng: Random, marks: list[Fraction]) -> Fraction:
    """Another number in [0, 1]: a new one, one beside it, or one nearer to or beside a mark."""
    mark, way = rng.choice([*marks, Fraction(rng.randrange(2))]), rng.random()
    if way < 0.25:
        return unit(rng)
    if way < 0.45:
        value += rng.choice((1, -1)) * small(rng)
    elif way < 0.65:
        value = mark + rng.choice((0, 1, -1)) * small(rng)
    else:
        value = mark + rounded((value - mark) * factor(rng))
    return clamped(value)


def clamped(value: Fraction) -> Fraction:
    return min(max(value, Fraction(0)), Fraction(1))


def placed(share: Fraction, lower: Extended, upper: Extended) -> Fraction:
    """The point that far along an open interval, whose ends may be infinite."""
    if lower == -math.inf:
        return (share / (1 - share) if upper == math.inf else Fraction(upper)) + 1 - 1 / share
    if upper == math.inf:
        return Fraction(lower) + share / (1 - share)
    return Fraction(lower + share * (upper - lower))
