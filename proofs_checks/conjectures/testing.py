"""Users' own inequalities between a model's quantities, tested by the ledger's engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy
from hypothesis import strategies as st

from satmdp.bounds.arithmetic.expressions import holds, value_of
from satmdp.bounds.arithmetic.intervals import Undefined
from satmdp.reference import MDP, solve
from satmdp.reference.display.blocks import wrapped
from satmdp.reference.display.digits import short_fraction
from satmdp.reference.quantities.table import QUANTITIES, value_on
from satmdp.reference.results import ends
from satmdp.reference.solvers.workbench import Workbench
from ..checks.evidence import Case, Comparison, Evidence, short_ratio
from ..checks.sampling import Search
from ..ledger.verdicts import read_depth
from ..strategies import least_states, models
from .parsing import Inequality, read_inequalities

DEFAULT_EXAMPLES = 1000
_MAX_STATES = 5


@dataclass(frozen=True, kw_only=True)
class ConjectureResult(Evidence):
    """The evidence on a conjecture. Its verdict is never `proved`."""

    statement: str
    assume: str

    @property
    def best_constant(self) -> Fraction | None:
        """The largest left side over right side seen: no smaller factor on the right can hold."""
        return self.slack.comparison.ratio if self.slack else None

    def to_json(self) -> dict[str, Any]:
        slack = super().to_json()["slack"]
        return {
            "id": "conjecture",
            **super().to_json(),
            "statement": self.statement,
            "assume": self.assume,
            "best_constant": slack and slack["ratio"],
        }

    def _blocks(self) -> Iterator[str]:
        yield f"{self.statement}, on {self.assume} models: {self.verdict}"
        yield from wrapped(f"Evidence: {self.reason}.")
        yield from self._findings("")
        if self.verdict == "tested" and self.best_constant is not None:
            best = short_fraction(self.best_constant) or short_ratio(self.slack)
            yield f"Best constant found: {best}. Sampling is no proof."


def conjecture(
    statement: str,
    *,
    assume: str = "communicating",
    seed: int = 0,
    examples: int = DEFAULT_EXAMPLES,
    progress: Callable[[int, int], None] | None = None,
) -> ConjectureResult:
    """Search models of the assumed kind for a counterexample, and for the best constant.

    >>> conjecture("worst_case_diameter <= 10 * diameter").verdict
    'refuted'
    """
    depth = read_depth(seed, examples)
    rows = {
        key: row for key, row in QUANTITIES.items() if row.is_numeric and {"sigma"} >= {*row.inputs}
    }
    rows = {"S": rows["states"], "A": rows["actions"], **rows}
    links = read_inequalities(statement, [*rows, "sigma"])
    used = {s.name for link in links for s in link.left.free_symbols | link.right.free_symbols}
    rows = {name: row for name, row in rows.items() if name in used}
    tried = 0

    def sides(model: MDP, sigma: Fraction | None = None) -> Iterator[Comparison]:
        nonlocal tried
        tried += 1
        if progress:
            progress(min(tried, examples), examples)
        bench = Workbench(model)
        values = {name: value_on(bench, row, {"sigma": sigma}) for name, row in rows.items()}
        if "sigma" in used:
            values["sigma"] = sigma
        if None not in values.values():
            yield from _compared(links, values)

    with_sigma = "sigma" in used or any(row.inputs for row in rows.values())

    def search(states: int) -> Evidence:
        return Search(sides, _cases(models(assume, max_states=states), with_sigma))(depth)

    found = search(_MAX_STATES)
    if found.counterexample:
        # Hypothesis simplifies a model but seldom removes a state, so smaller sizes get a turn.
        sizes = range(least_states(assume), found.counterexample.case["model"].num_states)
        smaller = filter(None, (search(states).counterexample for states in sizes))
        found = replace(found, counterexample=next(smaller, found.counterexample))
    if found.verdict == "open" and found.reason == "no case met the hypotheses":
        found = replace(found, reason="it is undefined on every model tried")
    return ConjectureResult(**vars(found), statement=statement, assume=assume)


@st.composite
def _cases(draw: st.DrawFn, kind: st.SearchStrategy[MDP], with_sigma: bool) -> Case:
    model = draw(kind)
    if not with_sigma:
        return {"model": model}
    # Levels at and just beside ρ* are where σ-gaps change.
    best = max(solve(model).gain)
    beside = [best + Fraction(k, 1000) for k in (0, -1, 1)]
    levels = [Fraction(k, 12) for k in (6, 12, 0, 3, 9, 4, 8, 1, 11)] + beside
    return {"model": model, "sigma": draw(st.sampled_from([x for x in levels if 0 <= x <= 1]))}


def _compared(links: list[Inequality], values: dict[str, Any]) -> list[Comparison]:
    comparisons = []
    for link in links:
        try:
            left, right = value_of(link.left, values), value_of(link.right, values)
        except Undefined:
            return []
        shown = [ends(side)[0] if len(set(ends(side))) == 1 else side for side in (left, right)]
        comparison = Comparison(link.text, shown[0], link.relation, shown[1], values)
        if comparison.holds is None:
            # The reported digits do not tell the sides apart, but more precision may.
            relation = sympy.core.relational.Relational.ValidRelationOperator[link.relation]
            verdict = holds(sympy.Basic.__new__(relation, link.left, link.right), values)
            comparison = replace(comparison, settled=verdict)
        comparisons.append(comparison)
    return comparisons
