"""From sympy's expressions into Q(p). sympy only holds them."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import add, mul

import sympy

from ..arithmetic.intervals import Undefined
from .rational_functions import ZERO, RationalFunction, constant
from .sweep import Probe

_LONGEST_POWER = 1000


class NotRational(Exception):
    """The text says what stands in the way."""


def rational(
    node: sympy.Expr, named: Callable[[sympy.Symbol], RationalFunction], probe: Probe | None = None
) -> RationalFunction:
    """With a probe, min, max and abs are rational too. A division by zero is `Undefined`."""
    if node.is_Symbol:
        return named(node)
    if node.is_Rational:
        return constant(Fraction(int(node.p), int(node.q)))
    if node.is_Float:
        raise NotRational(f"{float(node)} is a float; write it as a Fraction or a sympy.Rational")
    if node.func in (sympy.Add, sympy.Mul, sympy.Pow) or (
        probe and node.func in (sympy.Max, sympy.Min, sympy.Abs)
    ):
        parts = [rational(part, named, probe) for part in node.args]
        if node.func is sympy.Pow:
            return _power(parts[0], parts[1], probe)
        if probe and node.func not in (sympy.Add, sympy.Mul):
            parts += [-parts[0]] if node.func is sympy.Abs else []
            return probe.greatest(parts, -1 if node.func is sympy.Min else 1)
        return reduce(add if node.func is sympy.Add else mul, parts)
    raise NotRational(f"{node.func.__name__ if node.args else node} is not rational")


def _power(
    base: RationalFunction, exponent: RationalFunction, probe: Probe | None
) -> RationalFunction:
    if exponent.degree > 0 or (times := exponent.at(Fraction(0))).denominator > 1:
        raise NotRational("an exponent is no whole number")
    if abs(times) * max(base.degree, 1) > _LONGEST_POWER:
        raise NotRational(f"a power has a degree above {_LONGEST_POWER:,}, the limit")
    if times < 0 and (base == ZERO or (probe and not probe.sign(base))):
        raise Undefined("a division by zero")
    return base ** int(times)
