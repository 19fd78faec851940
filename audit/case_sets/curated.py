"""The curated cases of case set 1, each built to catch one kind of fault.

Released cases never change: a new one goes into a new case set. Numbers are dyadic, so that floats
hold them exactly, except in the cases that are about decimals.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction as F  # noqa: N817
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.model import zoo
from satmdp.reference.quantities.table import find_quantity
from ..questions.case import Case
from ..questions.scope import Scope

_HALF = F(1, 2)
_EVEN = [_HALF, _HALF]


@dataclass(frozen=True)
class _Entry:
    """`policy` defaults to the last action everywhere. An entry with a `sigma` or a `radius` of
    its own serves only the quantities that take one.
    """

    id: str
    catches: str
    model: MDP
    policy: Sequence[int] | None = None
    sigma: F | None = None
    radius: Any = None
    warm_start: Sequence[F | int] | None = None


def curated_cases(quantity: str, scope: Scope) -> Iterator[Case]:
    """Every curated case for the quantity. The scope sets only how extreme the extremes are."""
    needs = find_quantity(quantity).inputs
    for entry in (*_basics(), *_structures(), *_extremes(scope), *_levels(), *_optimism()):
        if any(getattr(entry, name) and name not in needs for name in ("sigma", "radius")):
            continue
        given = {
            "sigma": entry.sigma or F(7, 8),
            "policy": entry.policy or [entry.model.num_actions - 1] * entry.model.num_states,
            "radius": entry.radius or F(1, 8),
        }
        chosen = {name: given[name] for name in needs}
        if "radius" in needs:
            chosen["warm_start"] = entry.warm_start
        yield Case(quantity, entry.model, id=entry.id, catches=entry.catches, **chosen)


def _sure(successors: Sequence[Sequence[int]], rewards: Sequence[Sequence[Any]]) -> MDP:
    return MDP([[{successor: 1} for successor in row] for row in successors], rewards)


def _basics() -> Iterator[_Entry]:
    yield _Entry("one-state", "degenerate", _sure([[0]], [[_HALF]]))
    yield _Entry("no-reward", "degenerate", MDP([[_EVEN]] * 2, [[0], [0]]))
    yield _Entry("bandit", "formula", _sure([[0, 0, 0]], [["1/4", "3/4", "1/2"]]))
    yield _Entry("coin", "formula", MDP([[_EVEN]] * 2, [[0], [1]]))
    yield _Entry("lopsided", "formula", MDP([[["3/4", "1/4"]], [_EVEN]], [[1], ["1/4"]]))
    yield _Entry("two-speeds", "formula", zoo.jaksch(F(1, 8), F(1, 16)))
    square: Any = [[["1/4", "3/4"], ["7/8", "1/8"]], [_EVEN, ["1/16", "15/16"]]]
    yield _Entry("square", "layout", MDP(square, [["1/8", "1/2"], ["1", "1/4"]]))
    yield _Entry("oblong", "layout", MDP([[*rows, _EVEN] for rows in square], [[0, _HALF, 1]] * 2))
    yield _Entry("twins", "tie", MDP([[_EVEN] * 3] * 2, [[0, _HALF, _HALF], [1, 1, 1]]))
    yield _Entry("all-tied", "tie", _sure([[0, 1], [1, 0]], [[_HALF, _HALF]] * 2))
    yield _Entry("negative", "reward-range", MDP([[_EVEN] * 2] * 2, [[-3, -2], [-1, -4]]))
    yield _Entry("large", "reward-range", MDP(square, [[-100, 20], [5, -1]]))
    # In floats, 0.7 + 0.2 + 0.1 is not 1.
    yield _Entry("tenths", "row-sum", MDP([[["0.7", "0.2", "0.1"]]] * 3, [[0], [_HALF], [1]]))


def _structures() -> Iterator[_Entry]:
    yield _Entry("cycle", "periodic", zoo.cycle(2))
    yield _Entry("cycle-3", "periodic", zoo.cycle(3))
    swing: Any = [[{1: 1}], [{0: _HALF, 2: _HALF}], [{1: 1}]]
    yield _Entry("swing", "periodic", MDP(swing, [[1], [0], [0]]))
    yield _Entry("stay-or-cycle", "periodic", _sure([[0, 1], [0, 0]], [["3/8", 0], [1, 1]]))
    yield _Entry("drain", "transient", MDP([[_EVEN], [{1: 1}]], [[1], ["1/4"]]))
    yield _Entry("side-room", "transient", _sure([[1, 0], [0, 0]], [[0, _HALF], [0, "3/4"]]))
    yield _Entry("split", "multichain", zoo.split())
    yield _Entry("fork", "multichain", zoo.fork())
    yield _Entry("two-homes", "multichain", _sure([[1, 0], [0, 1]], [[0, "1/4"], [0, 1]]))
    yield _Entry("equal-homes", "multichain", _sure([[1, 0], [0, 1]], [[0, 1], ["1/4", 1]]))
    forks: Any = [[{0: 1}, {1: "1/4", 2: "3/4"}], [{0: 1}, {1: 1}], [{0: 1}, {2: 1}]]
    yield _Entry("fork-and-back", "multichain", MDP(forks, [[0, 0], [0, "1/8"], [0, 1]]))
    doors = _sure([[2, 1], [1, 1], [2, 2]], [[0, 1], ["1/4", "1/4"], [_HALF, _HALF]])
    yield _Entry("one-way-doors", "multichain", doors)
    gamble: Any = [[{1: _HALF, 2: _HALF}, {0: "7/8", 1: "1/8"}], [{0: 1}] * 2, [{2: 1}, {0: 1}]]
    yield _Entry("missable", "transient", MDP(gamble, [[0, 0], [1, 1], [_HALF, 0]]), [0, 0, 0])
    yield _Entry("ring-12", "size", zoo.cycle(12))
    lazy: Any = [[{s: _HALF, (s + 1) % 12: _HALF}] for s in range(12)]
    yield _Entry("lazy-ring-12", "size", MDP(lazy, [[F(s, 16)] for s in range(12)]))
    corridor = [[max(s - 1, 0), min(s + 1, 6)] for s in range(7)]
    rewards = [[F(7 * (s == 0), 8), int(s == 6)] for s in range(7)]
    yield _Entry("corridor-7", "size", _sure(corridor, rewards))


def _extremes(scope: Scope) -> Iterator[_Entry]:
    rarest, closest = F(1, 2**scope.rarest_exponent), F(1, 2**scope.closest_exponent)
    for name, p in (("64", F(1, 64)), ("1024", F(1, 1024)), ("rarest", rarest)):
        yield _Entry(f"leak-{name}", "slow-mixing", zoo.leak(p))
        yield _Entry(f"trap-{name}", "discounting", zoo.trap(p, F(15, 16)), [1, 0])
    if rarest < _HALF:
        uneven = [[[1 - rarest, rarest]], [[3 * rarest, 1 - 3 * rarest]]]
        yield _Entry("uneven-leak", "slow-mixing", MDP(uneven, [[0], [1]]))
        # Single precision holds 1 − 2⁻ᵏ, but not 1 minus this.
        ragged = F(round(rarest * 4 / 3 * 2**52), 2**52)
        yield _Entry("ragged-leak", "precision", zoo.leak(ragged))
        glimpse = [[[1 - rarest, rarest]], [_EVEN]]
        yield _Entry("glimpse", "slow-mixing", MDP(glimpse, [[0], [1]]))
    for name, gap in (("2048", F(1, 2048)), ("closest", min(closest, _HALF))):
        yield _Entry(f"near-tie-{name}", "near-tie", zoo.near_tie(gap), [0, 0])
        arms = _sure([[0, 0, 0]], [[_HALF, _HALF + gap, _HALF]])
        yield _Entry(f"close-arms-{name}", "near-tie", arms)


def _levels() -> Iterator[_Entry]:
    arms = _sure([[0, 0, 0, 0]], [["1/8", "1/4", "1/2", "3/4"]])
    yield _Entry("sigma-between", "formula", arms, sigma=F(5, 8))
    yield _Entry("sigma-attained", "tie", arms, sigma=_HALF)
    yield _Entry("sigma-optimal", "tie", arms, sigma=F(3, 4))
    yield _Entry("sigma-unreachable", "formula", arms, sigma=F(1))
    yield _Entry("sigma-just-missed", "near-tie", arms, sigma=_HALF + F(1, 2**14))


def _optimism() -> Iterator[_Entry]:
    coin = MDP([[_EVEN]] * 2, [[1], [0]])
    yield _Entry("whole-simplex", "confidence-set", coin, radius=F(3))
    yield _Entry("half-radius", "confidence-set", coin, radius=_HALF)
    thin = MDP([[["1/8", "1/8", "3/4"]]] * 3, [[0], [1], [_HALF]])
    yield _Entry("two-donors", "confidence-set", thin, radius=F(3, 4))
    yield _Entry("unseen-successor", "confidence-set", zoo.cycle(3), radius=F(1, 4))
    # The warm start is the bias of the estimate, as after an episode with much the same counts.
    choice = MDP([[_EVEN] * 2] * 2, [[1, "7/8"], [0, 0]])
    radius = [[F(1, 64), F(3, 4)], [F(1, 64)] * 2]
    yield _Entry("warm-start", "warm-start", choice, radius=radius, warm_start=[1, 0])
    mirrored = MDP(choice.transitions, choice.rewards[::-1])
    yield _Entry("warm-start-last", "warm-start", mirrored, radius=radius[::-1], warm_start=[0, 1])
