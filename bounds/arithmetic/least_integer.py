"""The least integer that passes a rising function: θ_M, β, and where a bound starts to bite."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from satmdp.reference.results import Enclosure
from . import intervals
from .intervals import Interval, Number

_MAX_ROUNDS = 400


class LeastInteger(sympy.Expr):  # type: ignore[misc]
    """`LeastInteger(n, n > f(n))` is the least positive such n. f must not decrease."""

    is_commutative = is_integer = is_positive = True

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return set(self.args[1].free_symbols - {self.args[0]})

    def _sympystr(self, printer: Any) -> str:
        return "LeastInteger({}, {})".format(*map(printer.doprint, self.args))

    def _latex(self, printer: Any) -> str:
        return r"\min\left\{{{} \in \mathbb{{N}} : {}\right\}}".format(
            *map(printer._print, self.args)
        )


def least_integer(
    function: Callable[[Fraction], Number], relation: str, start: int, bits: int
) -> Number:
    """The least n ≥ start with `n relation function(n)`, where the relation is > or >=.

    If n fails, so does every larger integer below function(n), because the function does not
    decrease. So each jump to function(n) skips only integers that are proved to fail.
    """

    def passes(n: Fraction, value: Number) -> bool | None:
        return intervals.compare(n, relation, value, bits)

    lower = Fraction(start)
    for _ in range(_MAX_ROUNDS):
        verdict = passes(lower, value := function(lower))
        if verdict:
            return lower
        if verdict is None:
            break
        jump = intervals.ceiling(_end(value, 0))
        if not isinstance(jump, Fraction):
            return Interval(jump.lower, intervals.enclose(math.inf, bits).upper)
        lower = max(lower + 1, jump)

    upper = lower
    for attempt in range(_MAX_ROUNDS):
        if passes(upper, value := function(upper)):
            return intervals.enclose(Enclosure(lower, upper), bits)
        jump = intervals.ceiling(_end(value, 1))
        if not isinstance(jump, Fraction):
            break
        # Overshooting by the length of the jump ends the search instead of creeping up. The step
        # must also be one that this precision can see.
        upper = jump + 1 + max((jump - upper) * min(attempt, 2), jump // 2 ** (bits - 4))
    return intervals.enclose(Enclosure(lower, math.inf), bits)


def _end(value: Number, side: int) -> Number:
    return value if isinstance(value, Fraction) else Interval(value[side], value[side])
