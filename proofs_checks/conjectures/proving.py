"""Deciding a rational conjecture for every value of a family's parameter."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import sympy

from satmdp.bounds.arithmetic.expressions import value_of
from satmdp.bounds.arithmetic.intervals import Undefined
from satmdp.bounds.families.expressions import NotRational, rational
from satmdp.bounds.families.family import NUMERIC_INPUTS, Family
from satmdp.bounds.families.points import Point
from satmdp.bounds.families.quantities import FORMULAS, span
from satmdp.bounds.families.rational_functions import PARAMETER, RationalFunction
from satmdp.bounds.families.solver import MAX_POLICIES, Solver
from satmdp.reference import MDP, Enclosure, InvalidInput
from satmdp.reference.definitions import policies
from satmdp.reference.quantities.inputs import inputs_for
from ..checks.evidence import Case, Comparison, Evidence, Finding
from ..search.space import Space
from .in_text import InText, flattened
from .parsing import Inequality

_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,)}
_Value = RationalFunction | float
# A link that fails, with its two sides.
_Failure = tuple[Inequality, _Value, _Value]


def decide(claim: InText, family: Family, space: Space) -> Evidence:
    """Raises NotRational, with the reason, if the conjecture is beyond this method."""
    if space.properties & {"slow", "tied"}:
        raise NotRational("that kind of model depends on more than the graph")
    name, met, cells, undefined = family.parameter.name, 0, 0, False
    irrational: Finding | None = None
    for choices in _choices(claim, family._layout, name):
        for cell in family._sweep(partial(_judge, claim, space, {**choices, name: PARAMETER})):
            cells += 1
            met += cell.found not in ("outside", "undefined")
            undefined |= cell.found == "undefined"
            if isinstance(cell.found, str):
                continue
            if (point := cell.sample.rational) is None:
                case = {name: cell.sample.in_sympy(), **choices}
                irrational = irrational or Finding(case, _at_root(cell.found, cell.sample))
                continue
            # The solvers for numbers give the counterexample, and so confirm it.
            case = {"model": family.at(point), name: point, **choices}
            failure = next(found for found in claim(case) if found.holds is False)
            return _refuted("an exact counterexample", Finding(case, failure), met)
    if irrational:
        return _refuted(f"it fails, though at no rational {name}", irrational, met)
    if not met:
        return Evidence(verdict="open", reason="no member of the family meets the hypotheses")
    where = ", wherever its sides are defined" if undefined else ""
    reason = f"it holds on the whole interval{where}, by exact signs on {cells:,} cell"
    return Evidence(verdict="proved", reason=reason + ("s" if cells > 1 else ""), cases=met)


def _choices(claim: InText, layout: MDP, parameter: str) -> Iterator[Case]:
    """Every policy, state and target that the conjecture speaks of."""
    states = range(layout.num_states)
    ranges: dict[str, Any] = {"state": states, "target": states, "policy": policies(layout)}
    names = [name for name in claim.varies if name != parameter]
    for name in (name for name in names if name not in ranges):
        raise NotRational(f"{name} varies besides the parameter")
    if "policy" in names and math.prod(map(len, layout.transitions)) > MAX_POLICIES:
        raise NotRational(f"there are more than {MAX_POLICIES} policies, the limit")
    for values in product(*(ranges[name] for name in names)):
        yield dict(zip(names, values, strict=True))


def _judge(claim: InText, space: Space, case: Case, solver: Solver) -> str | _Failure:
    if not space.in_class(solver.shape):
        return "outside"
    known: dict[str, _Value] = {}

    def value(symbol: sympy.Symbol) -> _Value:
        if symbol.name not in known:
            known[symbol.name] = _quantity(claim, symbol.name, case, solver)
        return known[symbol.name]

    def finite(symbol: sympy.Symbol) -> RationalFunction:
        if isinstance(found := value(symbol), float):
            raise NotRational(f"it computes with {symbol}, which can be infinite")
        return found

    def failure(link: Inequality) -> _Failure | None:
        left, right = (
            value(side) if side.is_Symbol else rational(side, finite, solver.probe)
            for side in (link.left, link.right)
        )
        if isinstance(left, float) or isinstance(right, float):
            sign = isinstance(left, float) - isinstance(right, float)
        else:
            sign = solver.probe.sign(left - right)
        return None if sign in _SIGNS[link.relation] else (link, left, right)

    try:
        if any(map(failure, claim.hypotheses)):
            return "outside"
        return next(filter(None, list(map(failure, claim.links))), "holds")
    except Undefined:
        return "undefined"


def _quantity(claim: InText, name: str, case: Case, solver: Solver) -> Any:
    if (found := claim.reference(name)) is None:
        return case[name]
    if found.row.key not in FORMULAS:
        raise NotRational(f"a family has no formula for {found.row.key}")
    inputs = {key: case[key] for key in ("policy", *NUMERIC_INPUTS) if key in case}
    inputs |= {"target": (case["target"],)} if "target" in case else {}
    try:
        value = FORMULAS[found.row.key](solver, **inputs_for(found.row, solver.shape, inputs))
    except InvalidInput as error:  # past a limit
        raise NotRational(str(error)) from None
    if value is None:
        raise Undefined(name)
    if found.how in ("", "state"):
        return value[case["state"]] if found.how else value
    entries = flattened(value)
    finite = [entry for entry in entries if not isinstance(entry, float)]
    if found.how == "min":
        return solver.probe.greatest(finite, -1)
    if len(finite) < len(entries):
        return math.inf
    return span(solver, finite) if found.how == "span" else solver.probe.greatest(finite)


def _at_root(failure: _Failure, root: Point) -> Comparison:
    """The sides are enclosed only to be shown: their exact signs have decided."""
    link, *sides = failure
    for _ in range(100):
        root.halve()
    x = sympy.Symbol("x")
    around = {"x": Enclosure(Fraction(root.lower), Fraction(root.upper))}
    left, right = (y if isinstance(y, float) else value_of(y.in_sympy(x), around) for y in sides)
    return Comparison(link.text, left, link.relation, right, settled=False)


def _refuted(reason: str, example: Finding, cases: int) -> Evidence:
    return Evidence(verdict="refuted", reason=reason, cases=cases, counterexample=example)
