"""The cases of case set 1 for a bound's formula, and simpler ones for shrinking.

Values are dyadic, with S ≥ 2, 1 ≤ D ≤ D_W, and gaps of at most 1.
"""

import zlib
from collections.abc import Iterator
from fractions import Fraction

import sympy

from satmdp.bounds.arithmetic.expressions import holds
from satmdp.bounds.evaluation.at_values import hypotheses_of, symbols_of, with_definitions
from satmdp.bounds.formulas.catalogue import find
from satmdp.bounds.formulas.constants import DEFINITIONS
from satmdp.reference.results import ends

from ..questions.bound_case import BoundCase
from .random_models import Draws

_AT_MOST_ONE = (
    *("gap", "sigma_margin", "min_sigma_gap", "max_sigma_gap"),
    *("delta", "epsilon", "precision", "least_mass"),
)
_LEAST_COUNT = {"S": 2, "outcomes": 2, "horizon": 2, "beta": 4}
_MOST_BITS = {"horizon": 30, "samples": 12, "total_samples": 12}
_ORDERED = (("diameter", "worst_case_diameter"), ("min_sigma_gap", "max_sigma_gap"))
# Far enough inside the range of floats that a few more factors stay in it.
_LARGEST = Fraction(10**250)


def random_formula_case(quantity: str, seed: int, index: int) -> BoundCase:
    """Case number `index`. Each symbol has its own draws, so that none depends on the others."""

    def draws(name: str) -> Draws:
        return Draws(seed << 32 | zlib.crc32(name.encode()), index)

    # Small values matter most: among large ones a single term hides the rest.
    spread = draws("").pick((0, 1, 2, 3, 6)[: 1 + index // 4])
    values = {symbol.name: _draw(draws(symbol.name), symbol, spread) for symbol in _free(quantity)}
    for low, high in _ORDERED:
        if low in values and high in values:
            values[low], values[high] = sorted((values[low], values[high]))
    if "episode" in values and "beta" in values:
        values["episode"] = values["beta"] + draws("later").below(4)
    return BoundCase(quantity, values, id=f"random-{seed}-{index}")


def is_fair(case: BoundCase) -> bool:
    """Whether the hypotheses hold, the values are in order, and a float holds the bound."""
    values = case.values
    if any(values.get(low, 0) > values[high] for low, high in _ORDERED if high in values):
        return False
    known = with_definitions(values)
    if not all(holds(h.relation, known) for h in hypotheses_of(find(case.quantity), values)):
        return False
    if case.expected is None:
        return False
    lower, upper = ends(case.expected)
    return 1 / _LARGEST < lower <= upper < _LARGEST


def simpler_formulas(case: BoundCase) -> Iterator[BoundCase]:
    """The case with one value simpler."""
    for name, old in case.values.items():
        if name in _AT_MOST_ONE:
            options = [Fraction(1 if old > 0 else -1, 2**k) for k in range(12)]
        else:
            least = _LEAST_COUNT.get(name, 1)
            smaller = (1, 2, 3, 4, old // 16, old // 2, old // 1, old - 1)
            options = [Fraction(n) for n in smaller if n >= least]
        for new in options:
            yield BoundCase(case.quantity, {**case.values, name: new}, id=case.id)


def _free(quantity: str) -> list[sympy.Symbol]:
    """The symbols to draw. Constants follow from them, unless the bound is about any value of
    one: a δ that it holds itself, or the constants beside an episode's number.
    """
    bound = find(quantity)
    names = {symbol.name for symbol in bound.expression.free_symbols}
    own = dict.fromkeys(names if "episode" in names else names & {"delta"}, 1)
    whole = sympy.Tuple(bound.expression, *(h.relation for h in hypotheses_of(bound, own)))
    return [s for s in symbols_of(whole, own) if s not in DEFINITIONS or s.name in own]


def _draw(draws: Draws, symbol: sympy.Symbol, spread: int) -> Fraction:
    name = symbol.name
    if name in _AT_MOST_ONE:
        # An accuracy must often be below 1/D for the hypotheses to hold.
        bits = 1 + draws.below(spread + (8 if name == "epsilon" else 2))
        sign = -1 if not symbol.is_nonnegative and draws.one_in(3) else 1
        return sign * Fraction(1 + draws.below(2 ** min(bits, 3)), 2**bits)
    scale: int = 2 ** draws.below(1 + _MOST_BITS.get(name, spread))
    if symbol.is_integer:
        return Fraction(_LEAST_COUNT.get(name, 1) + draws.below(3 * scale))
    return 1 + draws.unit(2) * scale
