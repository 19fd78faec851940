"""How far one model is from another, in the sense of Definition 3."""

from collections.abc import Iterable
from fractions import Fraction

from ..errors import InvalidInput
from ..model.distribution import Distribution
from ..model.mdp import MDP, check_model, read_policy
from ..solvers.graph import recurrent_classes
from .of_a_policy import PolicyLike


def approximation_distance(
    mdp: MDP, approximation: MDP, *, rewards: bool = True, policy: PolicyLike | None = None
) -> Fraction:
    """The d such that `approximation` is an ε-approximation of `mdp` for exactly the ε > d.

    Without `rewards` it is the environmental distance. With a `policy` only the pairs count that
    are recurrent under it in the approximation, as in an (ε, I_π)-approximation.
    """
    check_model(mdp)
    check_model(approximation)
    if list(map(len, mdp.transitions)) != list(map(len, approximation.transitions)):
        raise InvalidInput("the two models must have the same states and actions")
    pairs: Iterable[tuple[int, int]]
    if policy is None:
        pairs = ((s, a) for s, rows in enumerate(mdp.transitions) for a in range(len(rows)))
    else:
        choice = dict(enumerate(read_policy(mdp, policy)))
        pairs = ((s, choice[s]) for kept in recurrent_classes(approximation, choice) for s in kept)
    return max(
        max(
            _l1_distance(mdp.transitions[s][a], approximation.transitions[s][a]),
            rewards * abs(mdp.rewards[s][a] - approximation.rewards[s][a]),
        )
        for s, a in pairs
    )


def _l1_distance(row: Distribution, other: Distribution) -> Fraction:
    zero = Fraction(0)
    return sum((abs(row.get(s, zero) - other.get(s, zero)) for s in {*row, *other}), zero)
