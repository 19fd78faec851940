"""Exact numbers as text: in full, or short enough for people."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

# The only floats are the two infinities.
Number = Fraction | int | float


def to_text(value: Number) -> str:
    """The form "7203/16805", "4" or "inf", however many digits it takes."""
    if isinstance(value, float):
        return {math.inf: "inf", -math.inf: "-inf"}[value]
    numerator = str(Decimal(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)}"


def to_decimal(value: Number, *, digits: int = 6, rounding: str | None = None) -> str:
    """A short decimal for people. `rounding` is one of the decimal module's modes."""
    if isinstance(value, float):
        return to_text(value)
    context = Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    # Converting long integers takes quadratic time, so they are first cut to a few spare digits.
    # A last digit of 1 stands for all that was cut, so every mode rounds as it would have.
    top, bottom = value.as_integer_ratio()
    shift = digits + 3 - int((top.bit_length() - bottom.bit_length()) * math.log10(2))
    leading, rest = divmod(abs(top) * 10 ** max(shift, 0), bottom * 10 ** max(-shift, 0))
    cut = 10 * leading + (1 if rest else 0)
    rounded = context.normalize(context.scaleb(-cut if top < 0 else cut, -shift - 1))
    return format(rounded, "f" if -5 < rounded.adjusted() < digits else "e")


def brief(value: Number) -> str:
    """The fraction where it is short, and otherwise a decimal marked as rounded."""
    if isinstance(value, float) or max(abs(value.numerator), value.denominator) < 10**15:
        return to_text(value)
    return f"about {to_decimal(value)}"


def short_fraction(value: Number) -> str:
    """The exact value where it is short enough for a table, and otherwise nothing."""
    if isinstance(value, float) or max(abs(value.numerator), value.denominator) < 10**12:
        return to_text(value)
    return ""
