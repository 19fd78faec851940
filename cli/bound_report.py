"""Bounds, printed for people."""

from collections.abc import Mapping
from decimal import ROUND_FLOOR
from fractions import Fraction

from satmdp.bounds import BOUNDS, BoundValue, derive
from satmdp.bounds.arithmetic.expressions import Values
from satmdp.bounds.evaluation.at_values import Value, assess, hypotheses_of, symbols_of
from satmdp.bounds.formulas.bound import latex, text
from satmdp.bounds.formulas.constants import DEFINITIONS
from satmdp.bounds.formulas.orders import PARTS
from satmdp.bounds.formulas.symbols import NOTATION
from satmdp.reference.model.rationals import to_decimal
from satmdp.reference.results import ends

from . import output


def print_list() -> None:
    rows = [
        [id, bound.kind, "yes" * assess(bound, {}).depends_on_horizon, bound.place, bound.title]
        for id, bound in BOUNDS.items()
    ]
    output.print_table(["id", "kind", "depends on T", "place", "what it bounds or defines"], rows)


def print_latex(ids: list[str], given: Values) -> None:
    """Each bound as a display, after a comment with its id; for one bound, its constants too."""
    for id in ids:
        print(f"% {id}\n\\[ {BOUNDS[id].latex} \\]")
    for symbol in symbols_of(BOUNDS[ids[0]].expression, given) if len(ids) == 1 else ():
        if symbol in DEFINITIONS:
            print(f"\\[ {latex(symbol)} = {DEFINITIONS[symbol].latex} \\]")


def print_summary(results: Mapping[str, BoundValue]) -> None:
    """One line for each bound. Those that fail for one reason share a line."""
    failures: dict[str, list[str]] = {}
    rows = []
    for id, result in results.items():
        if result.failed:
            failures.setdefault(result.failed[0], []).append(id)
        else:
            rows.append([id, result.bound.title, _outcome(result), _vacuity(result)])
    if rows:
        output.print_table(["bound", "", "value", "vacuous for"], rows)
    for reason, ids in failures.items():
        print(f"not applicable, since {reason}: {', '.join(ids)}")


def print_one(result: BoundValue, given: Values) -> None:
    bound = result.bound
    print(f"{bound.id}: {bound.title} ({bound.place.strip('()')})\n\n    {bound.text}\n")
    used = symbols_of(bound.expression, given)
    output.print_table(
        ["symbol", "--set", "meaning"],
        [
            [text(symbol), symbol.name, NOTATION[symbol].meaning]
            if symbol not in DEFINITIONS
            else [text(symbol), symbol.name, f"unless set, {DEFINITIONS[symbol].text}"]
            for symbol in used
        ],
    )
    print()
    if len(result.terms) > 1 and any(t.value or t.order_of for t in result.terms):
        output.print_table(
            ["term", "formula", "value"],
            [[t.name, text(t.expression), _either(t.value, t.order_of)] for t in result.terms],
        )
        print()
    facts = {
        "hypotheses": ", ".join(hypothesis.text for hypothesis in hypotheses_of(bound, given)),
        "not applicable": "; ".join(result.failed),
        "undecided": ", ".join(result.undecided),
        "value": "" if result.failed else _outcome(result),
        "vacuous for": _vacuity(result),
        "depends on T": "yes" if result.depends_on_horizon else "no",
        "from its parts": _derivation(bound.id),
        "rests on": ", ".join(bound.rests_on) + " (see `satmdp check`)" * bool(bound.rests_on),
        "note": bound.note,
    }
    for name, fact in facts.items():
        if fact:
            print(f"{name}: {fact}")


def number(value: Value) -> str:
    """A whole number in full, and otherwise six digits: as an interval unless they are all sure."""
    if isinstance(value, Fraction) and value.denominator == 1 and abs(value) < 10**15:
        return f"{value.numerator:,}"
    lower, upper = map(to_decimal, ends(value))
    return lower if lower == upper else output.decimal(value)


def _either(value: Value | None, order_of: Value | None) -> str:
    if order_of is not None:
        return f"no bound; inside Õ: {number(order_of)}"
    return "" if value is None else number(value)


def _outcome(result: BoundValue) -> str:
    found = _either(result.value, result.order_of)
    if not found:
        return f"needs {', '.join(result.missing)}"
    return f"{found}, if {' and '.join(result.undecided)}" if result.undecided else found


def _vacuity(result: BoundValue) -> str:
    if result.vacuous_below is None:
        return ""
    lower, upper = ends(result.vacuous_below)
    if isinstance(result.vacuous_below, Fraction) or to_decimal(lower) == to_decimal(upper):
        return f"T < {number(result.vacuous_below)}"
    return f"at least T < {to_decimal(lower, rounding=ROUND_FLOOR)}"


def _derivation(id: str) -> str:
    if id not in PARTS:
        return ""
    found = derive(id)
    family = ", ".join(f"{text(pair.lhs)} = {text(pair.rhs)}" for pair in found.family)
    where = f" (as t → ∞ with {family})" if family else ""
    return f"Õ({text(found.derived)}); the stated order is {found.comparison}{where}"
