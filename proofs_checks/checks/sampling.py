"""Testing a claim on cases: stored ones first, then Hypothesis, steered to the largest ratio."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.strategies import SearchStrategy

from satmdp.reference.results import Enclosure, ends
from .evidence import Case, Comparison, Depth, Evidence, Finding

_LEAST_EXAMPLES = 5


@dataclass(frozen=True)
class Search:
    """A check that calls `sides(**case)` for its comparisons, and can only test or refute.

    `sides` verifies the claim's hypotheses, and yields nothing where they fail. `stored` gives
    known counterexamples and tight cases. A case that takes `cost` times as long as a usual one is
    drawn that much less often. `scale` multiplies every right side.
    """

    sides: Callable[..., Iterable[Comparison]]
    cases: SearchStrategy[Case] | None = None
    stored: Callable[[], Iterable[Case]] = tuple
    cost: int = 1
    scale: Fraction = Fraction(1)

    def __call__(self, depth: Depth) -> Evidence:
        tally = _Tally(self)
        for case in self.stored():
            _, failure = tally.examine(case)
            tally.counterexample = tally.counterexample or failure
        if self.cases is not None:
            examples = max(depth.examples // self.cost, min(depth.examples, _LEAST_EXAMPLES))
            _explore(self.cases, tally, depth.seed, examples)
        return tally.evidence()


class _Violated(Exception):
    """Makes Hypothesis shrink the case."""


class _Tally:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.counterexample: Finding | None = None
        self.slack: Finding | None = None
        self.met = self.unsettled = 0
        self._best: tuple[Fraction, int] | None = None
        # The ratio of each case that holds, so that a repeat is neither computed nor counted.
        self._passed: dict[bytes, Fraction | None] = {}
        self._failed: set[bytes] = set()

    def examine(self, case: Case) -> tuple[Fraction | None, Finding | None]:
        """The case's largest ratio, and a comparison that fails on it."""
        text = repr(case)
        key = hashlib.blake2b(text.encode(), digest_size=12).digest()
        if key in self._passed:
            return self._passed[key], None
        comparisons = [self._scaled(comparison) for comparison in self.search.sides(**case)]
        outcomes = [comparison.holds for comparison in comparisons]
        ratios = [(ratio, c) for c in comparisons if (ratio := c.ratio) is not None]
        ratio, tightest = max(ratios, key=lambda pair: pair[0], default=(None, None))
        if ratio is not None and tightest and (not self._best or (ratio, -len(text)) > self._best):
            self._best, self.slack = (ratio, -len(text)), Finding(case, tightest)
        if False in outcomes:
            if key not in self._failed:
                self.met += 1
            self._failed.add(key)
            return ratio, Finding(case, comparisons[outcomes.index(False)])
        if None in outcomes:
            self.unsettled += 1
        elif outcomes:
            self.met += 1
        self._passed[key] = ratio
        return ratio, None

    def evidence(self) -> Evidence:
        found = Evidence(verdict="open", reason="", cases=self.met, slack=self.slack)
        if self.counterexample:
            reason = "an exact counterexample"
            return replace(
                found, verdict="refuted", reason=reason, counterexample=self.counterexample
            )
        unsettled = f"; {self.unsettled} more were too close to call" if self.unsettled else ""
        if not self.met:
            close = f"all {self.unsettled:,} cases were too close to call"
            return replace(found, reason=close if self.unsettled else "no case met the hypotheses")
        noun = "cases" if self.met > 1 else "case"
        reason = f"no counterexample among {self.met:,} {noun}{unsettled}"
        return replace(found, verdict="tested", reason=reason)

    def _scaled(self, comparison: Comparison) -> Comparison:
        if self.search.scale == 1:
            return comparison
        lower, upper = (end * self.search.scale for end in ends(comparison.right))
        return replace(comparison, right=upper if lower == upper else Enclosure(lower, upper))


def _explore(cases: SearchStrategy[Case], tally: _Tally, seed: int, examples: int) -> None:
    """With a stored counterexample this only measures; otherwise it stops at a shrunk failure."""
    measuring = tally.counterexample is not None

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(cases)
    def attempt(case: Case) -> None:
        ratio, failure = tally.examine(case)
        if failure and not measuring:
            # Hypothesis replays the smallest failure last.
            tally.counterexample = failure
            raise _Violated
        if ratio is not None:
            hypothesis.target(float(min(max(ratio, Fraction(-(10**300))), Fraction(10**300))))

    with suppress(_Violated):
        attempt()
