"""The quantities of one stationary policy."""

import itertools
import math
from collections.abc import Collection, Iterator
from fractions import Fraction

from ..model.mdp import MDP
from ..results import Extended, Policy
from .matrices import (
    Matrix,
    Stationary,
    Vector,
    apply,
    reachable,
    solve,
    step_rewards,
    transition_matrix,
)


def policies(mdp: MDP) -> Iterator[Policy]:
    """Every π: S → A."""
    return itertools.product(*(range(len(actions)) for actions in mdp.transitions))


def hitting_times(mdp: MDP, policy: Stationary, target: Collection[int]) -> list[Extended]:
    """E T(target | M, π, s) for each s: infinite unless a target is reached almost surely."""
    states = range(mdp.num_states)
    stopped = [
        [Fraction(j == s) for j in states] if s in target else row
        for s, row in enumerate(transition_matrix(mdp, policy))
    ]
    reach = reachable(stopped)
    sure = [s for s in states if s not in target and all(reach[j] & {*target} for j in reach[s])]
    times = solve([[(i == j) - stopped[i][j] for j in sure] for i in sure], [1] * len(sure))
    return [
        times[sure.index(s)] if s in sure else Fraction(0) if s in target else math.inf
        for s in states
    ]


def policy_diameter(mdp: MDP, policy: Stationary) -> Fraction:
    """D_π of Definition 2: the largest finite expected time between two states."""
    times = (time for t in range(mdp.num_states) for time in hitting_times(mdp, policy, [t]))
    return max(time for time in times if isinstance(time, Fraction))


def recurrent_classes(mdp: MDP, policy: Stationary) -> list[tuple[int, ...]]:
    """The irreducible classes: a state is recurrent if all that it reaches can return to it."""
    reach = reachable(transition_matrix(mdp, policy))
    recurrent = [s for s in range(mdp.num_states) if all(s in reach[j] for j in reach[s])]
    return sorted({tuple(sorted(reach[s])) for s in recurrent})


def limiting_matrix(mdp: MDP, policy: Stationary) -> Matrix:
    """P* = lim (1/T) Σ_t P^t. Row s is the long-run share of time in each state, from s."""
    chain, states = transition_matrix(mdp, policy), range(mdp.num_states)
    classes = recurrent_classes(mdp, policy)
    recurrent = {s for members in classes for s in members}
    limit = [[Fraction(0) for _ in states] for _ in states]
    for members in classes:
        # μ = μ P on the class, with one redundant equation replaced by Σ μ = 1.
        balance = [[(i == j) - chain[i][j] for i in members] for j in members[1:]]
        stationary = solve([[Fraction(1)] * len(members), *balance], [1] + [0] * len(balance))
        # The probability of ending in this class is harmonic on the transient states.
        ending = solve(
            [[(i == j) - (i not in recurrent) * chain[i][j] for j in states] for i in states],
            [int(s in members) for s in states],
        )
        for s, (j, mass) in itertools.product(states, zip(members, stationary, strict=True)):
            limit[s][j] = ending[s] * mass
    return limit


def gain(mdp: MDP, policy: Stationary) -> Vector:
    """ρ_π(M, s) for each s: P* r."""
    return apply(limiting_matrix(mdp, policy), step_rewards(mdp, policy))


def bias(mdp: MDP, policy: Stationary) -> Vector:
    """The h with ρ + h = r + P h and P* h = 0, which is (I − P + P*)⁻¹ (r − ρ)."""
    chain, limit, states = (
        transition_matrix(mdp, policy),
        limiting_matrix(mdp, policy),
        range(mdp.num_states),
    )
    return solve(
        [[(i == j) - chain[i][j] + limit[i][j] for j in states] for i in states],
        [r - rho for r, rho in zip(step_rewards(mdp, policy), gain(mdp, policy), strict=True)],
    )


def sigma_gap(mdp: MDP, policy: Stationary, sigma: Fraction) -> Vector:
    """Δ^σ_{π,s} = max{0, σ − ρ_π(M, s)} for each s."""
    return [max(Fraction(0), sigma - rho) for rho in gain(mdp, policy)]


def sigma_regret(mdp: MDP, policy: Stationary, sigma: Fraction, steps: int) -> Vector:
    """R^{σ,T}_{π,s} = T Δ^σ_{π,s} for each s."""
    return [steps * gap for gap in sigma_gap(mdp, policy, sigma)]
