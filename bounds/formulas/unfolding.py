"""What a formula needs once the constants in it stand for their own formulas."""

from collections.abc import Collection, Iterator

import sympy

from ..arithmetic.expressions import Values
from .bound import Bound, Hypothesis
from .constants import DEFINITIONS
from .symbols import NOTATION

_DEFAULTS = {symbol.name: bound.expression for symbol, bound in DEFINITIONS.items()}


def with_definitions(values: Values) -> Values:
    """The values, with each constant that they leave out standing for its formula."""
    return {**_DEFAULTS, **values}


def symbols_of(expression: sympy.Basic, given: Collection[str]) -> list[sympy.Symbol]:
    """The symbols that it uses, and those inside the constants that are not given."""

    def walk(node: sympy.Basic) -> Iterator[sympy.Symbol]:
        for symbol in node.free_symbols:
            yield symbol
            if symbol in DEFINITIONS and symbol.name not in given:
                yield from walk(DEFINITIONS[symbol].expression)

    used = set(walk(expression))
    own = sorted(used - NOTATION.keys(), key=lambda symbol: symbol.name)
    return [symbol for symbol in NOTATION if symbol in used] + own


def symbols_in(bound: Bound, given: Collection[str]) -> list[sympy.Symbol]:
    """Those of its terms and of its hypotheses."""
    relations = [hypothesis.relation for hypothesis in hypotheses_of(bound, given)]
    return symbols_of(sympy.Tuple(*(term.expression for term in bound.terms), *relations), given)


def missing_from(expression: sympy.Basic, given: Collection[str]) -> list[str]:
    """The names that must still be set."""
    needed = [symbol for symbol in symbols_of(expression, given) if symbol not in DEFINITIONS]
    return [symbol.name for symbol in needed if symbol.name not in given]


def hypotheses_of(bound: Bound, given: Collection[str]) -> list[Hypothesis]:
    """The hypotheses of the constants that it computes, and then its own."""
    inner = [
        hypothesis
        for symbol in symbols_of(bound.expression, given)
        if symbol in DEFINITIONS and symbol.name not in given
        for hypothesis in DEFINITIONS[symbol].hypotheses
    ]
    return list(dict.fromkeys([*inner, *bound.hypotheses]))
