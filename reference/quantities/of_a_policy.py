"""The quantities of one deterministic stationary policy.

A policy is a sequence with one action, by index or by name, for each state.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from ..errors import InvalidInput
from ..model.float_intake import read_sigma
from ..model.mdp import MDP, check_model, read_policy, read_state
from ..model.rationals import Exact, whole_number
from ..results import Evaluation, Extended, Witness
from ..solvers import chains, finite_horizon, graph
from ..solvers.times import diameter, hitting

PolicyLike = Sequence[int | str]


def evaluate(mdp: MDP, policy: PolicyLike) -> Evaluation:
    """Gain and bias from each state, the recurrent classes and their stationary distributions.

    >>> evaluate(load("fork"), [0, 0, 0]).recurrent_classes
    ((1,), (2,))
    """
    return chains.evaluate(mdp, dict(enumerate(read_policy(mdp, policy))))


def hitting_times(
    mdp: MDP, target: int | str | Iterable[int | str], *, policy: PolicyLike | None = None
) -> tuple[Extended, ...]:
    """The expected number of steps from each state to a state or a set of states.

    Without a policy it is the least over all policies. It is math.inf where the target is not
    reached almost surely.

    >>> hitting_times(load("fork"), [1, 2]), hitting_times(load("fork"), 1)[0]
    ((Fraction(1, 1), Fraction(0, 1), Fraction(0, 1)), inf)
    """
    check_model(mdp)
    several = isinstance(target, Iterable) and not isinstance(target, str)
    targets = {read_state(mdp, state) for state in (target if several else [target])}  # type: ignore[union-attr]
    if not targets:
        raise InvalidInput("the set of targets is empty")
    box = (
        graph.whole(mdp)
        if policy is None
        else graph.only(dict(enumerate(read_policy(mdp, policy))))
    )
    return tuple(hitting.least_times(mdp, box, targets)[0])


def policy_diameter(mdp: MDP, policy: PolicyLike) -> Fraction:
    """D_π: the largest finite expected time between two states, or 0 if there is none.

    >>> policy_diameter(load("riverswim"), ["left"] * 6)
    Fraction(5, 1)
    """
    return Fraction(policy_diameter_witness(mdp, policy).value)


def policy_diameter_witness(mdp: MDP, policy: PolicyLike) -> Witness:
    """D_π with a start and a target that attain it.

    >>> policy_diameter_witness(load("riverswim"), ["left"] * 6).start
    5
    """
    return diameter.policy_diameter(mdp, read_policy(mdp, policy))


def expected_reward(mdp: MDP, policy: PolicyLike, steps: int) -> tuple[Fraction, ...]:
    """The expected total reward of the first `steps` steps, from each state.

    >>> expected_reward(load("cycle"), [0, 0], steps=3)
    (Fraction(1, 1), Fraction(2, 1))
    """
    return finite_horizon.total_reward(mdp, read_policy(mdp, policy), whole_number(steps, "steps"))


def sigma_gap(mdp: MDP, policy: PolicyLike, sigma: Exact | float) -> tuple[Fraction, ...]:
    """Δ^σ_{π,s} = max{0, σ − ρ_π(s)} for each state s.

    >>> sigma_gap(load("bandit:arms=3"), [0], "1/2")
    (Fraction(1, 4),)
    """
    level = read_sigma(sigma)
    return tuple(max(Fraction(0), level - gain) for gain in evaluate(mdp, policy).gain)


def sigma_regret(
    mdp: MDP, policy: PolicyLike, sigma: Exact | float, steps: int
) -> tuple[Fraction, ...]:
    """The σ-regret of following the policy for `steps` steps, from each state.

    >>> sigma_regret(load("bandit:arms=3"), [0], "1/2", steps=1e2)
    (Fraction(25, 1),)
    """
    count = whole_number(steps, "steps")
    return tuple(count * gap for gap in sigma_gap(mdp, policy, sigma))
