"""Section 1.1 of the paper, as printed, by enumerating deterministic stationary policies.

This is the specification that the solvers are tested against. It shares no code with them, and
takes time exponential in the number of states. docs/quantities.md has the conventions.
"""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from .model.mdp import MDP
from .results import Extended, Policy

Vector = list[Fraction]
Matrix = list[Vector]


def policies(mdp: MDP) -> Iterator[Policy]:
    """Every π: S → A."""
    return itertools.product(*(range(len(actions)) for actions in mdp.transitions))


# One policy


def hitting_times(mdp: MDP, policy: Policy, targets: Collection[int]) -> list[Extended]:
    """E T(targets | M, π, s) for each s: infinite unless a target is reached almost surely."""
    states = range(mdp.num_states)
    stopped = [
        [Fraction(j == s) for j in states] if s in targets else row
        for s, row in enumerate(_chain(mdp, policy))
    ]
    reach = _reachable(stopped)
    sure = [s for s in states if s not in targets and all(reach[j] & {*targets} for j in reach[s])]
    times = _solve([[(i == j) - stopped[i][j] for j in sure] for i in sure], [1] * len(sure))
    return [
        times[sure.index(s)] if s in sure else Fraction(0) if s in targets else math.inf
        for s in states
    ]


def policy_diameter(mdp: MDP, policy: Policy) -> Fraction:
    """D_π of Definition 2: the largest finite expected time between two states."""
    times = (time for t in range(mdp.num_states) for time in hitting_times(mdp, policy, [t]))
    return max(time for time in times if isinstance(time, Fraction))


def recurrent_classes(mdp: MDP, policy: Policy) -> list[tuple[int, ...]]:
    """The irreducible classes: a state is recurrent if all that it reaches can return to it."""
    reach = _reachable(_chain(mdp, policy))
    recurrent = [s for s in range(mdp.num_states) if all(s in reach[j] for j in reach[s])]
    return sorted({tuple(sorted(reach[s])) for s in recurrent})


def limiting_matrix(mdp: MDP, policy: Policy) -> Matrix:
    """P* = lim (1/T) Σ_t P^t. Row s is the long-run share of time in each state, from s."""
    chain, states = _chain(mdp, policy), range(mdp.num_states)
    classes = recurrent_classes(mdp, policy)
    recurrent = {s for members in classes for s in members}
    limit = [[Fraction(0) for _ in states] for _ in states]
    for members in classes:
        # μ = μ P on the class, with one redundant equation replaced by Σ μ = 1.
        balance = [[(i == j) - chain[i][j] for i in members] for j in members[1:]]
        stationary = _solve([[Fraction(1)] * len(members), *balance], [1] + [0] * len(balance))
        # The probability of ending in this class is harmonic on the transient states.
        ending = _solve(
            [[(i == j) - (i not in recurrent) * chain[i][j] for j in states] for i in states],
            [int(s in members) for s in states],
        )
        for s, (j, mass) in itertools.product(states, zip(members, stationary, strict=True)):
            limit[s][j] = ending[s] * mass
    return limit


def gain(mdp: MDP, policy: Policy) -> Vector:
    """ρ_π(M, s) for each s: P* r."""
    return _apply(limiting_matrix(mdp, policy), _rewards(mdp, policy))


def bias(mdp: MDP, policy: Policy) -> Vector:
    """The h with ρ + h = r + P h and P* h = 0, which is (I − P + P*)⁻¹ (r − ρ)."""
    chain, limit, states = _chain(mdp, policy), limiting_matrix(mdp, policy), range(mdp.num_states)
    return _solve(
        [[(i == j) - chain[i][j] + limit[i][j] for j in states] for i in states],
        [r - rho for r, rho in zip(_rewards(mdp, policy), gain(mdp, policy), strict=True)],
    )


def expected_reward(mdp: MDP, policy: Policy, steps: int) -> Vector:
    """E Σ_{t ≤ T} r_t from each state."""
    chain, rewards = _chain(mdp, policy), _rewards(mdp, policy)
    total = [Fraction(0)] * mdp.num_states
    for _ in range(steps):
        total = [now + later for now, later in zip(rewards, _apply(chain, total), strict=True)]
    return total


def sigma_gap(mdp: MDP, policy: Policy, sigma: Fraction) -> Vector:
    """Δ^σ_{π,s} = max{0, σ − ρ_π(M, s)} for each s."""
    return [max(Fraction(0), sigma - rho) for rho in gain(mdp, policy)]


def sigma_regret(mdp: MDP, policy: Policy, sigma: Fraction, steps: int) -> Vector:
    """R^{σ,T}_{π,s} = T Δ^σ_{π,s} for each s."""
    return [steps * gap for gap in sigma_gap(mdp, policy, sigma)]


# The model


def diameter(mdp: MDP) -> Extended:
    """D of Definition 1: max over s, s' of min over π of E T(s' | M, π, s)."""
    least: list[Extended] = [
        min(times)
        for target in range(mdp.num_states)
        for times in zip(*(hitting_times(mdp, pi, [target]) for pi in policies(mdp)), strict=True)
    ]
    return max(least)


def worst_case_diameter(mdp: MDP) -> Fraction:
    """D_W of Definition 2: max over π of D_π."""
    return max(policy_diameter(mdp, pi) for pi in policies(mdp))


def optimal_gains(mdp: MDP) -> Vector:
    """ρ*(s) = max over π of ρ_π(M, s), for each s."""
    return [max(gains) for gains in zip(*(gain(mdp, pi) for pi in policies(mdp)), strict=True)]


def gap(mdp: MDP) -> Fraction | None:
    """Δ_g = ρ* − max{ρ_π : ρ_π < ρ*}, over policies whose gain is the same from every state."""
    gains = _constant_gains(mdp)
    return min(_shortfalls(max(gains), gains), default=None) if gains else None


def start_state_gap(mdp: MDP) -> Fraction | None:
    """The g of Jaksch et al.: as Δ_g, but over all policies and start states."""
    if diameter(mdp) == math.inf:
        return None
    gains = {rho for pi in policies(mdp) for rho in gain(mdp, pi)}
    return min(_shortfalls(max(gains), gains), default=None)


def min_sigma_gap(mdp: MDP, sigma: Fraction) -> Fraction | None:
    """Δ^{σ,−}: the least positive Δ^σ_π."""
    return min(_shortfalls(sigma, _constant_gains(mdp)), default=None)


def max_sigma_gap(mdp: MDP, sigma: Fraction) -> Fraction | None:
    """Δ^{σ,+}: the greatest positive Δ^σ_π."""
    return max(_shortfalls(sigma, _constant_gains(mdp)), default=None)


def _constant_gains(mdp: MDP) -> set[Fraction]:
    """The gains that do not depend on the start. The paper defines gaps only where D < ∞."""
    if diameter(mdp) == math.inf:
        return set()
    return {gains[0] for pi in policies(mdp) if len(set(gains := gain(mdp, pi))) == 1}


def _shortfalls(level: Fraction, gains: Iterable[Fraction]) -> list[Fraction]:
    return [level - rho for rho in gains if rho < level]


# Linear algebra, at its plainest


def _chain(mdp: MDP, policy: Policy) -> Matrix:
    states = range(mdp.num_states)
    return [[mdp.transitions[s][policy[s]].get(j, Fraction(0)) for j in states] for s in states]


def _rewards(mdp: MDP, policy: Policy) -> Vector:
    return [mdp.rewards[s][a] for s, a in enumerate(policy)]


def _apply(matrix: Matrix, vector: Vector) -> Vector:
    return [sum((p * x for p, x in zip(row, vector, strict=True)), Fraction(0)) for row in matrix]


def _reachable(chain: Matrix) -> list[set[int]]:
    reach = [{s} | {j for j, p in enumerate(row) if p} for s, row in enumerate(chain)]
    for via, s in itertools.product(range(len(chain)), repeat=2):
        if via in reach[s]:
            reach[s] |= reach[via]
    return reach


def _solve(matrix: Matrix, right: Iterable[Fraction | int]) -> Vector:
    """Gauss-Jordan elimination on a regular system."""
    rows = [[*row, Fraction(value)] for row, value in zip(matrix, right, strict=True)]
    for k in range(len(rows)):
        swap = next(i for i in range(k, len(rows)) if rows[i][k])
        rows[k], rows[swap] = rows[swap], rows[k]
        rows[k] = [x / rows[k][k] for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k and row[k]:
                rows[i] = [x - row[k] * y for x, y in zip(row, rows[k], strict=True)]
    return [row[-1] for row in rows]
