"""One question about a formula: a bound of the paper at given values.

`satmdp.bounds` loads sympy, so it is imported only when a bound is audited.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import Any

from satmdp.reference import InvalidInput
from satmdp.reference.display.digits import to_decimal
from satmdp.reference.display.result import to_json
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.results import ends
from ..judging import answers
from ..judging.answers import Fault
from ..running.worker import Call
from .question import Question
from .scope import Scope

AT_MOST_ONE = (
    *("gap", "sigma_margin", "min_sigma_gap", "max_sigma_gap"),
    *("delta", "epsilon", "precision", "least_mass"),
)
LEAST_COUNT = {"S": 2, "outcomes": 2, "horizon": 2, "beta": 4}
ORDERED = (("diameter", "worst_case_diameter"), ("min_sigma_gap", "max_sigma_gap"))
# Far enough inside the range of floats that a few more factors stay in it.
_LARGEST = Fraction(10**250)


@dataclass(frozen=True, init=False)
class BoundCase(Question):
    """A bound, by id, and the values of its symbols, named as for `satmdp bounds --set`.

    >>> case = BoundCase("lemma-2", {"epsilon": "1/4", "diameter": 3})
    >>> case.check(lambda epsilon, diameter: epsilon * (diameter + 1))
    """

    quantity: str
    values: Mapping[str, Fraction]
    id: str
    catches: str | None
    model = None

    def __init__(
        self,
        quantity: str,
        values: Mapping[str, Any],
        *,
        id: str = "own",
        catches: str | None = None,
    ) -> None:
        from satmdp.bounds.evaluation.at_values import read_settings
        from satmdp.bounds.formulas.catalogue import find
        from satmdp.bounds.formulas.unfolding import missing_from

        bound, given = find(quantity), read_settings(values)
        if missing := missing_from(bound.expression, given):
            raise InvalidInput(f"{bound.id} needs {', '.join(missing)}")
        vars(self).update(quantity=bound.id, values=MappingProxyType(given), id=id, catches=catches)

    def __hash__(self) -> int:
        return hash((self.quantity, frozenset(self.values.items())))

    @cached_property
    def expected(self) -> Any:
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
        from satmdp.bounds.formulas.catalogue import find
        from satmdp.bounds.formulas.symbols import NOTATION
        from satmdp.bounds.formulas.unfolding import symbols_of, with_definitions

        known, found = with_definitions(self.values), {}
        used = symbols_of(find(self.quantity).expression, self.values)
        for symbol in (s for s in NOTATION if s in used or s.name in self.values):
            lower = ends(value_of(symbol, known))[0]
            found[symbol.name] = int(lower) if symbol.is_integer else float(lower)
        return found

    def keywords(self) -> dict[str, int | float]:
        """What a formula may ask for by name: the values, and the constants that follow."""
        return dict(self._with_constants)

    def _compare(self, answer: Any, tolerance: Fraction) -> Fault | None:
        """Bounds run from tiny to huge, so the tolerance is always relative.

        An answer is wrong only if it is too far from every point of the enclosure.
        """
        actual, (lower, upper) = answers.number(answer), ends(self.expected)
        if isinstance(actual, float):
            return Fault("value", "infinite", abs(actual))
        error, allowed = max(lower - actual, actual - upper), tolerance * max(-lower, upper)
        if error <= allowed:
            return None
        ratio = f"; the answer is {to_decimal(actual / lower)} times the bound" if lower else ""
        return Fault(
            "value", f"{to_decimal(error)}; {to_decimal(allowed)} is allowed{ratio}", error
        )

    def is_fair(self, scope: Scope) -> bool:
        """Whether the hypotheses hold, the values are in order, and a float holds the bound."""
        from satmdp.bounds.arithmetic.expressions import holds
        from satmdp.bounds.formulas.catalogue import find
        from satmdp.bounds.formulas.unfolding import hypotheses_of, with_definitions

        values = self.values
        if any(values.get(low, 0) > values[high] for low, high in ORDERED if high in values):
            return False
        known = with_definitions(values)
        if not all(holds(h.relation, known) for h in hypotheses_of(find(self.quantity), values)):
            return False
        if self.expected is None:
            return False
        lower, upper = ends(self.expected)
        return 1 / _LARGEST < lower <= upper < _LARGEST

    def call(self, layout: Layout) -> Call:
        return Call({}, self.keywords())

    def exact_inputs(self) -> dict[str, Any]:
        return {"model": None, "values": to_json(self.values)}

    def _shown(self) -> list[tuple[str, str]]:
        values = ", ".join(f"{name}={x}" for name, x in self.keywords().items())
        return [("values", values), ("expected", answers.show(self.expected))]

    def source(self) -> tuple[list[str], str, str]:
        return [], f"values = {to_json(self.values)!r}", f"BoundCase({self.quantity!r}, values)"

    def size(self) -> tuple[int, ...]:
        return 0, 0, sum(abs(x.numerator) + x.denominator for x in self.values.values())

    def moves(self) -> list[Callable[[Any], Iterator[Any]]]:
        return [_simpler]


def _simpler(case: BoundCase) -> Iterator[BoundCase]:
    """The case with one value simpler."""
    for name, old in case.values.items():
        if name in AT_MOST_ONE:
            options = [Fraction(1 if old > 0 else -1, 2**k) for k in range(12)]
        else:
            least = LEAST_COUNT.get(name, 1)
            smaller = (1, 2, 3, 4, old // 16, old // 2, old // 1, old - 1)
            options = [Fraction(n) for n in smaller if n >= least]
        for new in options:
            yield BoundCase(case.quantity, {**case.values, name: new}, id=case.id)
