"""What a check finds."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from satmdp.bounds.arithmetic import intervals
from satmdp.reference import MDP, Enclosure
from satmdp.reference.display.result import any_digits
from satmdp.reference.formats.json_model import to_document
from satmdp.reference.model.rationals import to_json
from satmdp.reference.results import Extended, ends

Verdict = Literal["proved", "tested", "refuted", "open"]
Side = Extended | int | Enclosure
# Named models, policies and numbers.
Case = Mapping[str, Any]

_BITS = 256


@any_digits
@dataclass(frozen=True)
class Comparison:
    """One instance of a claimed `left relation right`, where the relation is <, <= or ==.

    `text` names the two sides, and `where` holds what a reader needs to recompute them.
    """

    text: str
    left: Side
    relation: str
    right: Side
    where: Case = field(default_factory=dict)
    # The outcome, where it took more digits than the sides show.
    settled: bool | None = field(default=None, repr=False)

    @property
    def holds(self) -> bool | None:
        """None if enclosures leave it open."""
        if self.settled is not None:
            return self.settled
        left, right = (
            Fraction(side) if isinstance(side, int | Fraction) else intervals.enclose(side, _BITS)
            for side in (self.left, self.right)
        )
        return intervals.compare(left, self.relation, right, _BITS)

    @property
    def ratio(self) -> Fraction | None:
        """Left over right, rounded down if irrational. None unless the right is positive."""
        (left, _), (least, most) = ends(self.left), ends(self.right)
        if self.relation == "==" or least <= 0 or math.inf in (abs(left), most):
            return None
        return Fraction(left) / Fraction(most if left >= 0 else least)


@any_digits
@dataclass(frozen=True)
class Finding:
    """A case, and how the two sides compare on it."""

    case: Case
    comparison: Comparison

    def to_json(self) -> dict[str, Any]:
        comparison = self.comparison
        return {
            **{name: _plain(value) for name, value in {**self.case, **comparison.where}.items()},
            "claim": comparison.text,
            "left": to_json(comparison.left),
            "relation": comparison.relation,
            "right": to_json(comparison.right),
            "ratio": to_json(comparison.ratio),
        }


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A verdict with its grounds.

    `cases` counts the distinct cases that met the hypotheses. `slack` is the case with the largest
    ratio of left side to right. `steps` are those of a symbolic argument, which `trusts` the rest.
    """

    verdict: Verdict
    reason: str
    cases: int = 0
    counterexample: Finding | None = None
    slack: Finding | None = None
    steps: tuple[str, ...] = ()
    trusts: str = ""

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("verdict", "reason", "cases")},
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "slack": self.slack and self.slack.to_json(),
            "steps": list(self.steps),
            "trusts": self.trusts or None,
        }


@dataclass(frozen=True)
class Depth:
    """How hard to look. A check must give the same evidence for the same depth."""

    seed: int
    examples: int


Check = Callable[[Depth], Evidence]


def undecided(reason: str) -> Check:
    """The check of an entry that nothing here can decide."""
    return lambda depth: Evidence(verdict="open", reason=reason)


def _plain(value: Any) -> Any:
    if isinstance(value, MDP):
        return to_document(value)
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value if isinstance(value, int | str) else to_json(value)
