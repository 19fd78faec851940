"""Lemma 1 and (23) against exact tails, and the counting of Lemma 4."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from hypothesis import strategies as st

from satmdp.bounds.evaluation.at_values import value
from ..checks.evidence import Case, Comparison
from ..checks.sampling import Search
from .claim import Claim
from .support.model_facts import each


def _tails(weights: Sequence[int], samples: int) -> Iterator[tuple[Fraction, Fraction]]:
    """Each positive value ε of the L1 deviation, with the chance of at least that much.

    A tail is constant between these and a bound falls, so no other ε can be worse.
    """
    total, ways = sum(weights), Counter[int]()
    for cuts in itertools.combinations_with_replacement(range(samples + 1), len(weights) - 1):
        counts = [b - a for a, b in itertools.pairwise((0, *cuts, samples))]
        orders = math.factorial(samples) // math.prod(map(math.factorial, counts))
        deviation = sum(abs(n * total - w * samples) for n, w in zip(counts, weights, strict=True))
        ways[deviation] += orders * math.prod(map(pow, weights, counts))
    tail = 0
    for deviation in sorted(ways.keys() - {0}, reverse=True):
        tail += ways[deviation]
        yield Fraction(deviation, samples * total), Fraction(tail, total**samples)


def _hoeffding(mean: Fraction, samples: int) -> Iterator[Comparison]:
    for deviation, tail in _tails([mean.numerator, mean.denominator - mean.numerator], samples):
        limit = value("lemma-1", samples=samples, epsilon=deviation / 2)
        text = "P(|mean of t Bernoulli samples − μ| ≥ ε) ≤ 2 exp(−2tε²)"
        yield Comparison(text, tail, "<=", limit, {"epsilon": deviation / 2})


def _weissman(weights: Sequence[int], samples: int) -> Iterator[Comparison]:
    for deviation, tail in _tails(weights, samples):
        limit = value("eq-23", outcomes=len(weights), samples=samples, epsilon=deviation)
        text = "P(‖p̂ − p‖₁ ≥ ε) ≤ (2^m − 2) exp(−tε²/2), with p in proportion to the weights"
        yield Comparison(text, tail, "<=", limit, {"epsilon": deviation})


def _frequencies(universe: int, sets: Sequence[Sequence[int]]) -> Iterator[Comparison]:
    seen, frequencies = Counter[int](), Counter[int]()
    for members in sets:
        frequencies[min(seen[member] for member in members)] += 1
        seen.update(members)
    for frequency, count in frequencies.items():
        limit = value("lemma-4", universe=universe)
        yield Comparison("sets of frequency f ≤ |U|", count, "<=", limit, {"f": frequency})


@st.composite
def _multisets(draw: st.DrawFn) -> Case:
    universe = draw(st.integers(1, 5))
    members = st.lists(st.integers(0, universe - 1), min_size=1, max_size=3)
    return {"universe": universe, "sets": draw(st.lists(members, min_size=1, max_size=12))}


_MEANS = st.builds(lambda a, b: Fraction(a, a + b), st.integers(1, 20), st.integers(1, 20))
_WEIGHTS = st.lists(st.integers(1, 9), min_size=2, max_size=5)

CLAIMS = (
    Claim(
        "lemma-1",
        "An empirical mean or probability is off by ε or more with probability at most "
        "2 exp(−2tε²).",
        Search(
            _hoeffding,
            st.builds(dict, mean=_MEANS, samples=st.integers(1, 30)),
            each(lambda: {"mean": Fraction(1, 2), "samples": 1}),
            cost=2,
        ),
        source="citation",
    ),
    Claim(
        "eq-23",
        "An empirical distribution over m outcomes is off by ε or more in L1 with probability at "
        "most (2^m − 2) exp(−tε²/2).",
        Search(
            _weissman,
            st.builds(dict, weights=_WEIGHTS, samples=st.integers(1, 8)),
            each(lambda: {"weights": [1, 1], "samples": 1}),
            cost=2,
        ),
        source="citation",
    ),
    Claim(
        "lemma-4",
        "In a sequence of multi-subsets of U, at most |U| have any given frequency.",
        Search(_frequencies, _multisets(), each(lambda: {"universe": 2, "sets": [[0], [1]]})),
        slips="The indices in the proof's last display are garbled, perhaps by the scan.",
    ),
)
