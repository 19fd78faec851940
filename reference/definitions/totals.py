"""Sums of rewards: discounted, over a finite horizon, or until a target."""

import math
from collections.abc import Collection
from fractions import Fraction

from ..model.mdp import MDP
from ..results import Extended, Policy
from .matrices import (
    Matrix,
    Stationary,
    Vector,
    apply,
    backed_up,
    best_of,
    identity_minus,
    reachable,
    solve,
    step_rewards,
    transition_matrix,
    transposed,
)
from .of_a_model import optimal_policies
from .of_a_policy import gain, hitting_times, limiting_matrix, policies, recurrent_classes

_ONE = Fraction(1)


def policy_discounted_values(mdp: MDP, policy: Stationary, discount: Fraction) -> Vector:
    """V^π = Σ γ^t P^t r = (I − γ P)⁻¹ r."""
    return solve(
        identity_minus(transition_matrix(mdp, policy), discount), step_rewards(mdp, policy)
    )


def occupancy(mdp: MDP, policy: Stationary, discount: Fraction) -> Vector:
    """(1 − γ) Σ γ^t P(s_t = s), from the initial distribution."""
    start = [(1 - discount) * mdp.initial.get(s, 0) for s in range(mdp.num_states)]
    return solve(transposed(identity_minus(transition_matrix(mdp, policy), discount)), start)


def discounted_values(mdp: MDP, discount: Fraction, minimize: bool = False) -> Vector:
    """V* = max over π of V^π."""
    return best_of((policy_discounted_values(mdp, pi, discount) for pi in policies(mdp)), minimize)


def discounted_q_values(mdp: MDP, discount: Fraction, minimize: bool = False) -> Matrix:
    """Q* = r + γ P V*."""
    return backed_up(mdp, discounted_values(mdp, discount, minimize), discount)


def discounted_policies(mdp: MDP, discount: Fraction, minimize: bool = False) -> list[Policy]:
    """Every policy with V^π = V*."""
    best = discounted_values(mdp, discount, minimize)
    return [pi for pi in policies(mdp) if policy_discounted_values(mdp, pi, discount) == best]


def blackwell_policies(mdp: MDP, minimize: bool = False) -> list[Policy]:
    """Every policy that is optimal for all discounts near 1. Each has the best gains."""
    return [pi for pi in optimal_policies(mdp, minimize) if _greedy_near_one(mdp, pi, minimize)]


def _greedy_near_one(mdp: MDP, policy: Policy, minimize: bool) -> bool:
    """Whether no action improves on the policy at a discount past every root that matters.

    Scale each row with its reward to integers of at most m. By Cramer's rule, an action's advantage
    times the positive det(I − γ P) is then a determinant of order S + 1, whose entries are linear
    in x = 1 − γ with integer coefficients. Each row's add up to at most 4 m in size, so those of
    the determinant add up to at most (4 m)^(S + 1), and it has no root with 0 < x < 1 / that.
    """
    most = max(
        row.total * r.denominator * max(1, abs(r.numerator))
        for pair in zip(mdp.transitions, mdp.rewards, strict=True)
        for row, r in zip(*pair, strict=True)
    )
    discount = 1 - Fraction(1, 2 * (4 * most) ** (mdp.num_states + 1))
    values = policy_discounted_values(mdp, policy, discount)
    return values == [min(q) if minimize else max(q) for q in backed_up(mdp, values, discount)]


def expected_reward(
    mdp: MDP, policy: Stationary, horizon: int, discount: Fraction = _ONE
) -> Vector:
    """E Σ_{t < T} γ^t r_t from each state."""
    chain, rewards = transition_matrix(mdp, policy), step_rewards(mdp, policy)
    total = [Fraction(0)] * mdp.num_states
    for _ in range(horizon):
        total = [
            r + discount * later for r, later in zip(rewards, apply(chain, total), strict=True)
        ]
    return total


def horizon_values(
    mdp: MDP, horizon: int, discount: Fraction = _ONE, minimize: bool = False
) -> Vector:
    """The best total of T steps: try every first action, and go on at best."""
    total = [Fraction(0)] * mdp.num_states
    for _ in range(horizon):
        total = [min(q) if minimize else max(q) for q in backed_up(mdp, total, discount)]
    return total


def horizon_q_values(
    mdp: MDP, horizon: int, discount: Fraction = _ONE, minimize: bool = False
) -> Matrix | None:
    """The same after a given first action."""
    if not horizon:
        return None
    return backed_up(mdp, horizon_values(mdp, horizon - 1, discount, minimize), discount)


def horizon_policy(
    mdp: MDP, horizon: int, discount: Fraction = _ONE, minimize: bool = False
) -> list[list[int]]:
    """For each step, the lowest actions that are best with the steps that are left."""
    tables = (horizon_q_values(mdp, left, discount, minimize) for left in range(horizon, 0, -1))
    return [[q.index(min(q) if minimize else max(q)) for q in table or ()] for table in tables]


def policy_reach_probabilities(mdp: MDP, policy: Stationary, target: Collection[int]) -> Vector:
    """The mass that ends on the target, if it stops there."""
    limit = limiting_matrix(_stopped(mdp, policy, target), (0,) * mdp.num_states)
    return apply(limit, [Fraction(s in target) for s in range(mdp.num_states)])


def reach_probabilities(mdp: MDP, target: Collection[int], minimize: bool = False) -> Vector:
    """The best of those chances."""
    return best_of((policy_reach_probabilities(mdp, pi, target) for pi in policies(mdp)), minimize)


def least_hitting_times(mdp: MDP, target: Collection[int], minimize: bool = True) -> list[Extended]:
    """The least expected time, whether or not one asks to minimise."""
    return best_of((hitting_times(mdp, pi, target) for pi in policies(mdp)), minimize=True)


def policy_total_rewards(
    mdp: MDP, policy: Stationary, target: Collection[int]
) -> list[Fraction | None]:
    """E Σ r_t before the target, where that is reached almost surely."""
    chain, rewards = transition_matrix(mdp, policy), step_rewards(mdp, policy)
    times = hitting_times(mdp, policy, target)
    going = [s for s, time in enumerate(times) if 0 < time < math.inf]
    system = identity_minus([[chain[i][j] for j in going] for i in going])
    totals = dict(zip(going, solve(system, [rewards[s] for s in going]), strict=True))
    return [totals.get(s, Fraction(0)) if time < math.inf else None for s, time in enumerate(times)]


def total_rewards(
    mdp: MDP, target: Collection[int], minimize: bool = False
) -> list[Extended | None]:
    """The best of those totals.

    It is unbounded where some policy may come to a class that pays, and meets only states from
    which the target can still be reached for sure.
    """
    sign, zeros = -1 if minimize else 1, (0,) * mdp.num_states
    totals = transposed(policy_total_rewards(mdp, pi, target) for pi in policies(mdp))
    known = [[sign * total for total in column if total is not None] for column in totals]
    best: list[Extended | None] = [sign * max(column) if column else None for column in known]
    for chain in (_stopped(mdp, pi, target) for pi in policies(mdp)):
        gains = gain(chain, zeros)
        paying = {
            s for group in recurrent_classes(chain, zeros) for s in group if sign * gains[s] > 0
        }
        for s, met in enumerate(reachable(transition_matrix(chain, zeros))):
            if met & paying and all(known[j] for j in met):
                best[s] = sign * math.inf
    return best


def _stopped(mdp: MDP, policy: Stationary, target: Collection[int]) -> MDP:
    """The policy's chain, staying for nothing once it is on the target."""
    chain, rewards = transition_matrix(mdp, policy), step_rewards(mdp, policy)
    return MDP(
        [[{s: 1} if s in target else row] for s, row in enumerate(chain)],
        [[0 if s in target else reward] for s, reward in enumerate(rewards)],
    )
