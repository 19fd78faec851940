"""D and D_π: the largest of the least times to each target."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from satmdp.reference.model.mdp import MDP
from satmdp.reference.results import Witness
from .. import floats
from ..chains import Scaled, accumulate
from ..graph import (
    Choice,
    almost_sure,
    as_policy,
    communicates,
    only,
    reaching,
    route,
    unreachable_pair,
    whole,
)
from .hitting import farthest, iterate_times, lowest_attaining


def diameter(mdp: MDP) -> Witness:
    """D, with the lowest target that attains it, and then the lowest start."""
    if pair := unreachable_pair(mdp):
        return Witness(math.inf, as_policy(mdp, {}), *pair)
    best: tuple[Fraction, int] | None = None
    for upper, target, guess in _contenders(mdp):
        if best is None or upper >= best[0]:
            times = times_to(mdp, target, guess)
            if best is None or (farthest(times)[0], -target) > best:
                best, best_times = (farthest(times)[0], -target), times
    assert best is not None
    (value, start), target = farthest(best_times), -best[1]
    box = whole(mdp)
    del box[target]
    return Witness(value, as_policy(mdp, lowest_attaining(mdp, box, best_times)), start, target)


def times_to(mdp: MDP, target: int, guess: Choice | None = None) -> Scaled:
    """The least times to one target of a communicating model. `guess` may be any choice."""
    box = whole(mdp)
    del box[target]
    choice = {state: guess[state] for state in box} if guess else {}
    attached = reaching(mdp, only(choice), [target])
    if len(attached) < mdp.num_states:
        choice |= route(mdp, box, attached)
    return iterate_times(mdp, box, choice, sign=-1)[0]


def proving_times(mdp: MDP, witness: Witness) -> Iterator[list[Fraction]]:
    """For each target, times up to D with time ≥ 1 + min P time; exact ones for the witness's."""
    for target, upper in upper_times(mdp):
        if upper is not None and target != witness.target and max(upper) <= witness.value:
            yield list(map(Fraction, upper))
        else:
            yield list(map(times_to(mdp, target).at, range(mdp.num_states)))


def upper_times(mdp: MDP) -> Iterator[tuple[int, list[float] | None]]:
    """For each target of a communicating model, proved bounds on the times, if floats give any."""
    left = iter(range(mdp.num_states))
    if floats.worthwhile(mdp, mdp.num_states):
        from ..floats.tables import tables_of
        from ..floats.targets import bounding_times

        with suppress(*floats.FAILURES):
            for _, times in bounding_times(tables_of(mdp)):
                yield next(left), times
    yield from ((target, None) for target in left)


def policy_diameter(chain: MDP) -> Witness:
    """D_π of a chain. Where no two states are connected it is 0, from state 0 to itself."""
    if communicates(chain):
        return diameter(chain)
    best = Witness(Fraction(0), as_policy(chain, {}), 0, 0)
    for target in range(chain.num_states):
        sure = almost_sure(chain, whole(chain), [target])
        value, start = farthest(accumulate(chain, dict.fromkeys(sure, 0)))
        if value > best.value:
            best = Witness(value, best.policy, start, target)
    return best


def _contenders(mdp: MDP) -> Iterator[tuple[float, int, Choice | None]]:
    """The targets that may attain D, each with a bound on its times and a guess at its policy."""
    if floats.worthwhile(mdp, mdp.num_states):
        from ..floats.tables import tables_of
        from ..floats.targets import contenders

        with suppress(*floats.FAILURES):
            tables = tables_of(mdp)
            for upper, target, policy in contenders(tables):
                yield upper, target, dict(enumerate(policy.clip(max=tables.counts - 1).tolist()))
            return
    yield from ((math.inf, target, None) for target in range(mdp.num_states))
