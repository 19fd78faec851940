"""Exact numbers to and from text. Floats are the business of `intake`."""

import math
import numbers
import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import TypeGuard

from ..errors import InvalidInput, quoted
from ..limits import MAX_DIGITS, MAX_EXPONENT
from ..results import Enclosure, Extended

Exact = int | Fraction | Decimal | str

_FRACTION = re.compile(r"([+-]?[0-9]+)(?: */ *([0-9]+))?")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?([0-9]+))?")


def exact(value: object) -> Fraction:
    """An integer, Fraction, Decimal or text as a Fraction. Floats are refused."""
    if type(value) is Fraction:
        return value
    if isinstance(value, str | Decimal):
        return parse(str(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        raise InvalidInput(
            f"{value} is a float; write it as a string or a Fraction, or use from_arrays"
        )
    raise InvalidInput(f"expected a number, got {quoted(value)}")


def parse(text: str, *, max_digits: int = MAX_DIGITS) -> Fraction:
    """Read "3", "-1/3", "0.35" or "1e-400" at exactly the value written."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if any(len(part.lstrip("+-")) > max_digits for part in text.split("/", 1)):
        raise InvalidInput(f"a number has more than {max_digits:,} digits, the limit")
    if match := _FRACTION.fullmatch(text):
        denominator = _integer(match[2] or "1")
        if denominator == 0:
            raise InvalidInput(f"{quoted(text)} divides by zero")
        return Fraction(_integer(match[1]), denominator)
    if match := _DECIMAL.fullmatch(text):
        if match[1] and Decimal(match[1]) > MAX_EXPONENT:
            raise InvalidInput(f"the exponent of {quoted(text)} is past the limit, {MAX_EXPONENT}")
        return Fraction(Decimal(text))
    raise InvalidInput(f"{quoted(text)} is not a finite number; write it like 3, 1/3 or 0.35")


def is_fraction_text(text: str) -> bool:
    """Whether the text is an integer or a fraction, which nobody can have rounded."""
    return _FRACTION.fullmatch(text.strip()) is not None


def _integer(digits: str) -> int:
    # Decimal is exempt from the interpreter's limit on the length of integer strings.
    return int(digits) if len(digits) < 600 else int(Decimal(digits))


def is_integer(value: object) -> TypeGuard[int]:
    """Whether it is an int or a NumPy integer. True and False are not."""
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def whole_number(value: object, name: str, *, least: int = 0, most: int | None = None) -> int:
    """`value` as an int within the given range, or an error that names it."""
    if is_integer(value) and value >= least and (most is None or value <= most):
        return int(value)
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InvalidInput(f"{name} must be a whole number {span}, not {quoted(value)}")


def to_text(value: Extended | int) -> str:
    """The form "7203/16805", "4" or "inf", however many digits it takes."""
    if isinstance(value, float):
        return {math.inf: "inf", -math.inf: "-inf"}[value]
    numerator = str(Decimal(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)}"


def to_json(value: Extended | int | Enclosure | None) -> str | dict[str, str] | None:
    """A quantity as results carry it."""
    if isinstance(value, Enclosure):
        return {"lower": to_text(value.lower), "upper": to_text(value.upper)}
    return None if value is None else to_text(value)


def to_decimal(value: Extended | int, *, digits: int = 6, rounding: str | None = None) -> str:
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


def brief(value: Extended | int) -> str:
    """The fraction where it is short, and otherwise a decimal marked as rounded."""
    if isinstance(value, float) or max(abs(value.numerator), value.denominator) < 10**15:
        return to_text(value)
    return f"about {to_decimal(value)}"
