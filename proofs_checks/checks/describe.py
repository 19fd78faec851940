"""Findings in words, for the terminal and for the page of claims."""

from decimal import ROUND_FLOOR
from fractions import Fraction
from typing import Any

from satmdp.reference import MDP, Enclosure
from satmdp.reference.model.rationals import brief, to_decimal

from .evidence import Finding


def lines(finding: Finding) -> list[str]:
    """Everything that a reader needs to recompute the two sides."""
    named = {**finding.case, **finding.comparison.where}
    written = []
    for name, value in named.items():
        if isinstance(value, MDP):
            written += [f"{name}:", *(f"  {line}" for line in _model(value))]
    facts = [f"{name} = {_value(v)}" for name, v in named.items() if not isinstance(v, MDP)]
    comparison = finding.comparison
    return [
        *written,
        *([", ".join(facts)] if facts else []),
        f"claimed: {comparison.text}",
        f"left side {_value(comparison.left)}, right side {_value(comparison.right)}",
    ]


def ratio(finding: Finding | None) -> str:
    """Three digits, rounded down."""
    value = finding.comparison.ratio if finding else None
    return "" if value is None else to_decimal(value, digits=3, rounding=ROUND_FLOOR)


def _model(mdp: MDP) -> list[str]:
    return [
        f"state {s}, action {a}: reward {brief(mdp.rewards[s][a])}, to "
        + ", ".join(f"{j} ({brief(p)})" if p < 1 else str(j) for j, p in row.items())
        for s, rows in enumerate(mdp.transitions)
        for a, row in enumerate(rows)
    ]


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_value, value))})"
    if isinstance(value, Enclosure):
        lower, upper = to_decimal(value.lower), to_decimal(value.upper)
        return f"about {lower}" if lower == upper else f"between {lower} and {upper}"
    return brief(value) if isinstance(value, int | float | Fraction) else str(value)
