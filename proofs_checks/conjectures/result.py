"""What a conjecture's search found, and where it looked."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from satmdp.reference.display.blocks import wrapped
from satmdp.reference.display.digits import short_fraction
from satmdp.reference.display.result import to_json
from ..checks.evidence import Evidence, short_ratio

_NEAR_RATIO, _NEAR_MARGIN = Fraction(1, 2), 0.01


@dataclass(frozen=True, kw_only=True)
class ConjectureResult(Evidence):
    """The evidence on a conjecture. Only on a family can it be `proved`.

    `states` and `actions` are the least and the most among the models that met the hypotheses.
    `varied` names the entries of a case. `interrupted` says that Ctrl-C ended the search.
    """

    statement: str
    assume: str
    given: tuple[str, ...] = ()
    varied: tuple[str, ...] = ()
    states: tuple[int, int] | None = None
    actions: tuple[int, int] | None = None
    interrupted: bool = False
    # The user's models or family, in words.
    _on: str = ""
    # The least that a right side exceeded its left, roughly.
    _margin: float = 0

    @property
    def best_constant(self) -> Fraction | None:
        """The largest left side over right side seen: no smaller factor on the right can hold.

        None if the two sides were never positive together.
        """
        return self.slack.comparison.ratio if self.slack else None

    @property
    def near_failing(self) -> bool:
        """Whether the best constant is at least 1/2 or, without one, the sides came within 0.01."""
        if self.counterexample or self.best_constant is None:
            return bool(self.counterexample) or self._margin <= _NEAR_MARGIN
        return self.best_constant >= _NEAR_RATIO

    def to_json(self) -> dict[str, Any]:
        keys = ("statement", "assume", "best_constant", "given", "varied", "states", "actions")
        return {
            "id": "conjecture",
            **super().to_json(),
            **{key: to_json(getattr(self, key)) for key in (*keys, "near_failing", "interrupted")},
        }

    def _blocks(self) -> Iterator[str]:
        given = f", given {' and '.join(self.given)}" if self.given else ""
        yield f"{self.statement}, on {self._on or f'{self.assume} models'}{given}: {self.verdict}"
        yield from wrapped(f"Evidence: {self.reason}.")
        if self.states and self.actions:
            sizes = f"{_counts(self.states, 'state')} and {_counts(self.actions, 'action')}"
            kind = "" if self.assume == "any" else f"{self.assume} "
            numbers = "" if self._on else ", with rewards in [0, 1]"
            others = [name for name in self.varied if name != "model"]
            varying = f", varying {', '.join(others)}" if others else ""
            yield from wrapped(f"Searched: {kind}models of {sizes}{numbers}{varying}.")
        yield from self._findings("")
        if self.verdict == "tested" and not self.near_failing:
            yield from wrapped(f"It was never near failing: {self._distance()}.")
        if self.verdict in ("tested", "proved") and self.best_constant is not None:
            best = short_fraction(self.best_constant) or short_ratio(self.slack)
            caveat = " Sampling is no proof." if self.verdict == "tested" else ""
            yield f"Best constant found: {best}.{caveat}"

    def _distance(self) -> str:
        if self.best_constant is not None:
            return "it is loose here, or tight only on models that were not searched"
        apart = (
            "never finite together"
            if self._margin > 1e299
            else f"always about {self._margin:.3g} or more apart"
        )
        return f"its sides were {apart}, and never both positive. It may be vacuous at these sizes"


def _counts(ends: tuple[int, int], noun: str) -> str:
    least, most = ends
    return (
        f"{least} to {most} {noun}s" if least < most else f"{most} {noun}{'s' if most > 1 else ''}"
    )
