"""A bound at given values: which hypotheses fail, each term, and where it is vacuous."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy

from satmdp.reference.display.result import any_digits
from satmdp.reference.errors import InvalidInput, located, quoted
from satmdp.reference.model.float_intake import Intake
from satmdp.reference.model.rationals import Exact, brief, to_json
from satmdp.reference.results import Enclosure, ends

from ..arithmetic.expressions import Values, holds, refine, value_of
from ..arithmetic.intervals import Undefined
from ..formulas.bound import Bound, Hypothesis, Term
from ..formulas.catalogue import find
from ..formulas.constants import DEFINITIONS
from ..formulas.symbols import MARGIN, NOTATION, T

Value = Fraction | Enclosure
Settings = Mapping[str, Exact | float | Enclosure]

FORMAT = "satmdp-bound/1"
_SYMBOLS = {symbol.name: symbol for symbol in NOTATION}
_ALIASES = {"states": "S", "actions": "A"}
# Accepted so that all numeric keys of `analyze` can be set; the first two give the margin.
_UNUSED = ("optimal_gain", "sigma", "start_state_gap")
_DEFAULTS = {symbol.name: bound.expression for symbol, bound in DEFINITIONS.items()}


@any_digits
@dataclass(frozen=True, kw_only=True)
class TermValue:
    """One term. Inside an Õ it has an `order_of` in place of a `value`."""

    name: str
    expression: sympy.Expr
    value: Value | None = None
    order_of: Value | None = None


@any_digits
@dataclass(frozen=True, kw_only=True)
class BoundValue:
    """A bound evaluated. docs/bounds.md explains the fields."""

    bound: Bound = field(repr=False)
    value: Value | None
    order_of: Value | None
    terms: tuple[TermValue, ...] = field(repr=False)
    failed: tuple[str, ...]
    undecided: tuple[str, ...]
    missing: tuple[str, ...]
    vacuous_below: Value | None
    depends_on_horizon: bool

    def to_json(self) -> dict[str, Any]:
        """The data that `satmdp bounds ID --json` prints."""
        bound = self.bound
        return {
            "format": FORMAT,
            **{key: getattr(bound, key) for key in ("id", "title", "place", "kind", "latex")},
            "expression": str(bound.expression),
            "hypotheses": [hypothesis.text for hypothesis in hypotheses_of(bound, {})],
            "rests_on": list(bound.rests_on),
            "depends_on_horizon": self.depends_on_horizon,
            **{key: to_json(getattr(self, key)) for key in ("value", "order_of", "vacuous_below")},
            **{key: list(getattr(self, key)) for key in ("failed", "undecided", "missing")},
            "terms": [
                {
                    "name": term.name,
                    "expression": str(term.expression),
                    "value": to_json(term.value),
                    "order_of": to_json(term.order_of),
                }
                for term in self.terms
            ],
        }


def evaluate(id: str, /, **values: Exact | float | Enclosure) -> BoundValue:
    """The bound at these values, which are named as for `--set`."""
    return assess(find(id), read_settings(values))


def value(id: str, /, **values: Any) -> Value:
    """The bound's expression at values that are already exact. Hypotheses are not checked."""
    return value_of(find(id).expression, with_definitions(values))


def with_definitions(values: Values) -> Values:
    """The values, with each constant that they leave out standing for its formula."""
    return {**_DEFAULTS, **values}


def read_settings(settings: Settings) -> dict[str, Value]:
    """Users' values as exact numbers under the symbols' names, each checked against its domain."""
    values: dict[str, Value] = {}
    for key, given in settings.items():
        name = _ALIASES.get(key, key)
        if name not in _SYMBOLS and name not in _UNUSED:
            names = ", ".join([*_SYMBOLS, *_UNUSED])
            raise InvalidInput(f"there is no symbol {quoted(key)}; choose from {names}")
        if name in values:
            raise InvalidInput(f"{name} is set twice")
        with located(key):
            values[name] = given if isinstance(given, Enclosure) else Intake().number(given)
            if name in _SYMBOLS:
                _check_domain(_SYMBOLS[name], values[name])
    if {"optimal_gain", "sigma"} <= values.keys():
        gain, sigma = sympy.symbols("optimal_gain sigma")
        margin = value_of(gain - sigma, values)
        if values.setdefault(MARGIN.name, margin) != margin:
            raise InvalidInput("sigma_margin is not optimal_gain less sigma")
    return values


def assess(bound: Bound, given: Values, failed: tuple[str, ...] = ()) -> BoundValue:
    """Evaluate what can be. `failed` are faults that the caller has already found."""
    values = with_definitions(given)

    def ready(expression: sympy.Basic) -> bool:
        return not missing_from(expression, given)

    undecided: tuple[str, ...] = ()
    conditions = hypotheses_of(bound, given)
    known: dict[Term, Value] = {}
    whole = horizon = None
    shown = [term for term in bound.terms if term.kind == bound.kind]
    try:
        for hypothesis in conditions:
            if not failed and ready(hypothesis.relation):
                verdict = holds(hypothesis.relation, values)
                failed += (f"{hypothesis.text} does not hold",) * (verdict is False)
                undecided += (hypothesis.text,) * (verdict is None)
        if not failed:
            known = {t: value_of(t.expression, values) for t in bound.terms if ready(t.expression)}
            if all(term in known for term in shown):
                total = sympy.Add(*(term.expression for term in shown))
                whole = known[shown[0]] if len(shown) == 1 else value_of(total, values)
            horizon = _vacuous_below(bound, given) if bound.within_horizon else None
    except Undefined as error:
        failed += (f"the formula has {error}",)

    wanted = [bound.expression, *(hypothesis.relation for hypothesis in conditions)]
    return BoundValue(
        bound=bound,
        value=whole if bound.kind == "explicit" else None,
        order_of=whole if bound.kind == "order" else None,
        terms=tuple(
            TermValue(
                name=term.name,
                expression=term.expression,
                value=known.get(term) if term.kind == "explicit" else None,
                order_of=known.get(term) if term.kind == "order" else None,
            )
            for term in bound.terms
        ),
        failed=failed,
        undecided=undecided,
        missing=() if failed else tuple(missing_from(sympy.Tuple(*wanted), given)),
        vacuous_below=horizon,
        depends_on_horizon=T in symbols_of(bound.expression, {}),
    )


def symbols_of(expression: sympy.Basic, given: Values) -> list[sympy.Symbol]:
    """The symbols that it uses, and those inside the constants that are not given."""

    def walk(node: sympy.Basic) -> Iterator[sympy.Symbol]:
        for symbol in node.free_symbols:
            yield symbol
            if symbol in DEFINITIONS and symbol.name not in given:
                yield from walk(DEFINITIONS[symbol].expression)

    used = set(walk(expression))
    return [symbol for symbol in NOTATION if symbol in used]


def missing_from(expression: sympy.Basic, given: Values) -> list[str]:
    """The names that must still be set."""
    needed = [symbol for symbol in symbols_of(expression, given) if symbol not in DEFINITIONS]
    return [symbol.name for symbol in needed if symbol.name not in given]


def hypotheses_of(bound: Bound, given: Values) -> list[Hypothesis]:
    """The hypotheses of the constants that it computes, and then its own."""
    inner = [
        hypothesis
        for symbol in symbols_of(bound.expression, given)
        if symbol in DEFINITIONS and symbol.name not in given
        for hypothesis in DEFINITIONS[symbol].hypotheses
    ]
    return list(dict.fromkeys([*inner, *bound.hypotheses]))


def _vacuous_below(bound: Bound, given: Values) -> Value | None:
    """The least T within the hypotheses at which the bound is below T.

    No term is negative or falls with T, so those that can be computed give a lower end.
    """
    values = {**given, T.name: 1}
    terms = [term.expression for term in bound.terms if not missing_from(term.expression, values)]
    if not terms:
        return None
    start = 1
    for relation in (h.relation for h in bound.hypotheses if h.relation.lhs == T):
        start = math.ceil(ends(value_of(relation.rhs, values))[0]) + (relation.rel_op == ">")
    found = refine(
        lambda walk: walk.least(T.name, sympy.Add(*terms), ">", start), with_definitions(values)
    )
    if len(terms) == len(bound.terms):
        return found
    return Enclosure(ends(found)[0], math.inf)


def _check_domain(symbol: sympy.Symbol, given: Value) -> None:
    if isinstance(given, Enclosure):
        exact = all(isinstance(end, int | Fraction) or end == math.inf for end in ends(given))
        if not exact or given.lower > given.upper or (symbol.is_nonnegative and given.lower < 0):
            raise InvalidInput(f"{quoted(given)} encloses no value that it can take")
    elif symbol.is_integer and (given.denominator != 1 or given < 1):
        raise InvalidInput(f"{brief(given)} is not a whole number of at least 1")
    elif symbol.is_positive and given <= 0:
        raise InvalidInput(f"{brief(given)} is not positive")
    elif symbol.is_nonnegative and given < 0:
        raise InvalidInput(f"{brief(given)} is negative")
