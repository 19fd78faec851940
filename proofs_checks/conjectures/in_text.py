"""A conjecture in text: inequalities between a model's quantities, under hypotheses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from satmdp.bounds.arithmetic.expressions import holds, value_of
from satmdp.bounds.arithmetic.intervals import Undefined
from satmdp.reference import QUANTITIES, Budget
from satmdp.reference.quantities.inputs import INPUTS, read_inputs
from satmdp.reference.quantities.quantity import Quantity, Shape
from satmdp.reference.quantities.table import value_on
from satmdp.reference.results import ends
from satmdp.reference.solvers.workbench import Workbench
from ..checks.evidence import Case, Comparison
from ..checks.tally import Unmet
from ..search.space import VARIABLES
from .parsing import SUMMARIES, Inequality, read_inequalities

NUMBERS = ("sigma", "discount", "horizon", "radius")
_PER_STATE = (Shape.PER_STATE, Shape.BIAS)
_TABLES = (*_PER_STATE, Shape.PER_PAIR, Shape.MATRIX)
# On a user's own model, which may be large, a search ends in an enclosure.
_BUDGET = Budget(nodes=20_000)


class Reference(NamedTuple):
    """A quantity, and how it becomes a number: by one of SUMMARIES, at `state`, or as it is."""

    row: Quantity
    how: str = ""


class InText:
    """Called with a case, it gives the comparisons. `parameter` names a family's number."""

    def __init__(self, statement: str | None, given: Sequence[str], parameter: str | None) -> None:
        self._arguments = statement, given, parameter
        rows = {"S": QUANTITIES["states"], "A": QUANTITIES["actions"], **QUANTITIES}
        plain = {key: Reference(row) for key, row in rows.items() if row.is_numeric}
        plain |= {
            key: Reference(row, "state") for key, row in rows.items() if row.shape in _PER_STATE
        }
        tables = [key for key, row in rows.items() if row.shape in _TABLES]
        self._references = plain | {
            f"{how}({key})": Reference(rows[key], how) for key in tables for how in SUMMARIES
        }
        names = list(dict.fromkeys([*plain, *NUMBERS, *filter(None, [parameter])]))
        self.links = [] if statement is None else read_inequalities(statement, names, tables)
        self.hypotheses = [
            link for text in given for link in read_inequalities(text, names, tables)
        ]
        self._used = {link: _names_in(link) for link in (*self.hypotheses, *self.links)}

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling an expression would let sympy simplify it.
        return InText, self._arguments

    @property
    def varies(self) -> tuple[str, ...]:
        needed = set()
        for name in (name for names in self._used.values() for name in names):
            found = self.reference(name)
            needed |= {*found.row.inputs, found.how} if found else {name}
        return tuple(name for name in VARIABLES if name in needed)

    def reference(self, name: str) -> Reference | None:
        """None for a number that the case holds."""
        return self._references.get(name)

    def __call__(self, case: Case) -> list[Comparison]:
        return self.comparisons(case) or []

    def comparisons(self, case: Case) -> list[Comparison] | None:
        """None where something is undefined. A hypothesis that fails raises `Unmet`."""
        bench, values = Workbench(case["model"], _BUDGET), {}
        inputs = read_inputs(bench.mdp, {name: case[name] for name in INPUTS if name in case})
        found = []
        for number, link in enumerate((*self.hypotheses, *self.links)):
            for name in self._used[link]:
                if name not in values:
                    values[name] = self._value(name, case, bench, inputs)
                if values[name] is None:
                    return None
            try:
                comparison = compared(link, values, values)
            except Undefined:
                return None
            if number >= len(self.hypotheses):
                found.append(comparison)
            elif not comparison.holds:
                raise Unmet(number, comparison)
        return found

    def _value(self, name: str, case: Case, bench: Workbench, inputs: Case) -> Any:
        if (found := self.reference(name)) is None:
            return case[name]
        value = value_on(bench, found.row, inputs)
        if value is None or not found.how:
            return value
        if found.how == "state":
            return value[case["state"]]
        if None in (entries := flattened(value)):
            return None
        least, most = min(entries), max(entries)
        span = None if least == most and abs(most) == math.inf else most - least
        return {"max": most, "min": least, "span": span}[found.how]


def flattened(table: Sequence[Any]) -> list[Any]:
    return [x for entry in table for x in (entry if isinstance(entry, Sequence) else [entry])]


def compared(link: Inequality, values: Case, where: Case) -> Comparison:
    """Raises `Undefined` where a side is."""
    left, right = (_evaluated(value_of, side, values) for side in (link.left, link.right))
    left, right = (ends(x)[0] if ends(x)[0] == ends(x)[1] else x for x in (left, right))
    comparison = Comparison(link.text, left, link.relation, right, where)
    if comparison.holds is not None:
        return comparison
    # The reported digits do not tell the sides apart, but more precision may.
    kind = sympy.core.relational.Relational.ValidRelationOperator[link.relation]
    relation = sympy.Basic.__new__(kind, link.left, link.right)
    return replace(comparison, settled=_evaluated(holds, relation, values))


def _evaluated(how: Callable[..., Any], node: sympy.Basic, values: Case) -> Any:
    """A side such as log(8)/log(2) − 3 takes thousands of digits, and comes up again and again."""
    return _remembered(how, node, frozenset((x.name, values[x.name]) for x in node.free_symbols))


@lru_cache(256)
def _remembered(how: Callable[..., Any], node: sympy.Basic, values: frozenset[Any]) -> Any:
    return how(node, dict(values))


def _names_in(link: Inequality) -> list[str]:
    return sorted(symbol.name for symbol in link.left.free_symbols | link.right.free_symbols)
