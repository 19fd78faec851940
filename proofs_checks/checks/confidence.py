"""Claims about an expectation, held against random values with a stated confidence.

Let each value X be at least −c, and have expectation at most μ given the earlier ones. Then the
product of the (X + c)/(μ + c) is a supermartingale that starts at 1. By Ville's inequality it ever
reaches 1/α with probability at most α, so the number of values may be random too. No variance is
estimated and nothing is asymptotic. The values are taken to be as random as their generator.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, prod

import sympy

from satmdp.bounds.arithmetic.expressions import value_of
from satmdp.reference.display.digits import to_decimal
from satmdp.reference.results import Extended, between, ends
from .evidence import Case, Comparison, Depth, Evidence, Finding, Side

# The chance that an entry is refuted although it is true.
FALSE_ALARM = Fraction(1, 10**9)
# The chance that a case is confirmed although its bound is false.
FALSE_PASS = Fraction(1, 1000)


def least_mean(values: Sequence[Fraction], risk: Fraction, shift: Fraction) -> Fraction:
    """A number that exceeds the expectation with probability at most `risk`. The shift is c."""
    product = prod((x + shift) ** count for x, count in Counter(values).items())
    root = sympy.Symbol("x") ** sympy.Rational(1, len(values))
    return Fraction(ends(value_of(root, {"x": Fraction(product * risk)}))[0]) - shift


def greatest_mean(values: Sequence[Fraction], risk: Fraction, most: Fraction) -> Fraction:
    """The same from above, for values that cannot exceed `most`."""
    return -least_mean([-x for x in values], risk, most)


@dataclass(frozen=True)
class Sample:
    """Values from 0 to `most`, whose expectation is claimed to be at most `limit`.

    `text` names the two. An `exact` sample has one value, from a run in which nothing is random.
    """

    case: Case
    text: str
    values: Sequence[Fraction]
    limit: Side
    most: Extended = inf
    exact: bool = False

    @property
    def mean(self) -> Fraction:
        return sum(self.values, Fraction(0)) / len(self.values)

    @property
    def vacuous(self) -> bool:
        return ends(self.limit)[0] >= self.most

    def finding(self, risk: Fraction | None = None) -> Finding:
        """With the mean on the left, or else the least expectation at this risk."""
        left, text, count = self.mean, self.text, len(self.values)
        if risk is not None and not self.exact:
            least = least_mean(self.values, risk, Fraction(ends(self.limit)[1]))
            left = Fraction(to_decimal(least, rounding="ROUND_FLOOR"))
            text += f"; the left side is a lower confidence limit, from {count:,} values"
        elif not self.exact:
            text += f"; the left side is a mean of {count:,} values"
        return Finding(self.case, Comparison(text, left, "<=", self.limit))

    def confirmed(self) -> bool:
        """Whether the expectation is within the limit, surely or at the stated confidence."""
        if self.exact:
            return self.mean <= ends(self.limit)[0]
        if isinstance(self.most, float):
            return False
        return greatest_mean(self.values, FALSE_PASS, self.most) <= ends(self.limit)[0]


@dataclass(frozen=True)
class Means:
    """A check of expectations. `scale` multiplies every limit.

    It is tested if no sample refutes it, and the mean of one that is not vacuous is within its
    limit. The reason says how many are confirmed. Each entry has such a sample whose mean chance
    cannot push over the limit, so that only a false alarm changes a verdict.
    """

    samples: Callable[[Depth], Iterable[Sample]]
    scale: Fraction = Fraction(1)

    def __call__(self, depth: Depth) -> Evidence:
        samples = [self._scaled(sample) for sample in self.samples(depth) if sample.values]
        telling = [sample for sample in samples if not sample.vacuous]
        if not telling:
            return Evidence(verdict="open", reason=_vacuity(samples))
        means = (sample.finding() for sample in telling)
        found = Evidence(
            verdict="tested",
            reason=_support(telling),
            cases=len(telling),
            slack=max(means, key=lambda finding: finding.comparison.ratio or 0),
        )
        for sample in sorted(telling, key=lambda sample: not sample.exact):
            finding = sample.finding(FALSE_ALARM / len(samples))
            if finding.comparison.holds is False:
                chancy = f"random runs, which mislead with probability below {_odds(FALSE_ALARM)}"
                reason = "an exact counterexample" if sample.exact else chancy
                return replace(found, verdict="refuted", reason=reason, counterexample=finding)
        if not any(sample.mean <= ends(sample.limit)[0] for sample in telling):
            reason = "every mean is above its bound, but the runs are too few to refute it"
            return replace(found, verdict="open", reason=reason)
        return found

    def _scaled(self, sample: Sample) -> Sample:
        lower, upper = (end * self.scale for end in ends(sample.limit))
        return replace(sample, limit=between(Fraction(lower), upper))


def _odds(chance: Fraction) -> str:
    return to_decimal(chance, digits=3)


def _support(samples: Sequence[Sample]) -> str:
    confirmed = Counter(sample.exact for sample in samples if sample.confirmed())
    sure, likely, rest = confirmed[True], confirmed[False], len(samples) - confirmed.total()
    findings = [
        (sure, f"it holds exactly in {sure}, where nothing is random"),
        (likely, f"it holds with confidence {_odds(1 - FALSE_PASS)} in {likely}"),
        (rest, f"in {rest}, a test at level {_odds(FALSE_ALARM)} finds no excess"),
    ]
    cases = f"{len(samples)} case{'s' * (len(samples) > 1)}"
    return f"the bound is not vacuous in {cases}: " + "; ".join(text for n, text in findings if n)


def _vacuity(samples: Sequence[Sample]) -> str:
    if not samples:
        return "no run met the hypotheses"
    nearest = min(samples, key=lambda sample: (ends(sample.limit)[0] / sample.most, -sample.mean))
    limit, most, mean = (
        to_decimal(x, digits=3) for x in (ends(nearest.limit)[0], nearest.most, nearest.mean)
    )
    count = len(nearest.values)
    return (
        f"the bound is vacuous at the horizons tried: at best it is {limit} where no run can "
        f"exceed {most}, and the mean of {count:,} run{'s' * (count > 1)} there is {mean}"
    )
