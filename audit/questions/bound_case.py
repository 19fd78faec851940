"""One question about a formula: a bound of the paper at given values.

`satmdp.bounds` loads sympy, so it is imported only when a bound is audited.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from satmdp.reference import Enclosure, InvalidInput
from satmdp.reference.model.rationals import to_decimal
from satmdp.reference.results import ends

from ..judging import answers
from ..judging.answers import Fault
from .case import DEFAULT_TIMEOUT, DEFAULT_TOLERANCE, Case

if TYPE_CHECKING:
    from ..running.implementations import Implementation


@dataclass(frozen=True, init=False)
class BoundCase:
    """A bound, by id, and the values of its symbols, named as for `satmdp bounds --set`."""

    quantity: str
    values: Mapping[str, Fraction]
    id: str
    catches: str | None

    def __init__(
        self,
        quantity: str,
        values: Mapping[str, Any],
        *,
        id: str = "own",
        catches: str | None = None,
    ) -> None:
        from satmdp.bounds.evaluation.at_values import missing_from, read_settings
        from satmdp.bounds.formulas.catalogue import find

        bound, given = find(quantity), read_settings(values)
        if missing := missing_from(bound.expression, given):
            raise InvalidInput(f"{bound.id} needs {', '.join(missing)}")
        vars(self).update(quantity=bound.id, values=MappingProxyType(given), id=id, catches=catches)

    def __hash__(self) -> int:
        return hash((self.quantity, frozenset(self.values.items())))

    def __str__(self) -> str:
        return self.id

    @cached_property
    def expected(self) -> Fraction | Enclosure | None:
        """The sum of all terms, without any Õ around them. None where it is undefined."""
        from satmdp.bounds.arithmetic.intervals import Undefined
        from satmdp.bounds.evaluation.at_values import value

        try:
            return value(self.quantity, **self.values)
        except Undefined:
            return None

    @cached_property
    def _with_constants(self) -> dict[str, int | float]:
        from satmdp.bounds.arithmetic.expressions import value_of
        from satmdp.bounds.evaluation.at_values import symbols_of, with_definitions
        from satmdp.bounds.formulas.catalogue import find
        from satmdp.bounds.formulas.symbols import NOTATION

        known, found = with_definitions(self.values), {}
        used = symbols_of(find(self.quantity).expression, self.values)
        for symbol in (s for s in NOTATION if s in used or s.name in self.values):
            lower = ends(value_of(symbol, known))[0]
            found[symbol.name] = int(lower) if symbol.is_integer else float(lower)
        return found

    def keywords(self) -> dict[str, int | float]:
        """What a formula may ask for by name: the values, and the constants that follow."""
        return dict(self._with_constants)

    def check(
        self,
        implementation: "Implementation",
        *,
        tolerance: float | str | Fraction = DEFAULT_TOLERANCE,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        """Run the implementation on this case, and raise AssertionError unless it is right."""
        from ..assertions import assert_case

        __tracebackhide__ = True
        assert_case(self, implementation, "sas", tolerance, timeout)


AnyCase = Case | BoundCase


def judge_formula(expected: Fraction | Enclosure, answer: Any, tolerance: Fraction) -> Fault | None:
    """Bounds run from tiny to huge, so the tolerance is always relative.

    An answer is wrong only if it is too far from every point of the enclosure.
    """
    actual, (lower, upper) = answers.number(answer), ends(expected)
    if isinstance(actual, float):
        return Fault("value", "infinite", abs(actual))
    error, allowed = max(lower - actual, actual - upper), tolerance * max(-lower, upper)
    if error <= allowed:
        return None
    ratio = f"; the answer is {to_decimal(actual / lower)} times the bound" if lower else ""
    return Fault("value", f"{to_decimal(error)}; {to_decimal(allowed)} is allowed{ratio}", error)
