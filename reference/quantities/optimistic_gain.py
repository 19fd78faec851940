"""The exact value of one call of extended value iteration (Jaksch et al., 2010, section 3.1).

The optimist may replace row (s, a) by any distribution within L1 distance `radius[s][a]` of it.
The model's rewards are taken to be the optimistic ones already.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ..model.mdp import MDP
from ..results import Policy, Solution
from .of_a_model import solve

Table = Sequence[Sequence[Fraction]]
_Row = dict[int, Fraction]


def optimistic_gains(mdp: MDP, radius: Table, policy: Table | None = None) -> tuple[Fraction, ...]:
    """The best gain from each state over all plausible models, and all policies or the given one.

    `policy[s][a]` is the probability of action a in state s.
    """
    return extended_model(mdp, radius, policy)[1].gain


def optimistic_policy(mdp: MDP, radius: Table) -> Policy:
    """A policy that attains the optimistic gain from every state."""
    model, solution = extended_model(mdp, radius)
    policy = []
    for state, choice in enumerate(solution.policy):
        row, reward = model.transitions[state][choice], model.rewards[state][choice]
        policy.append(
            next(
                action
                for action, estimate in enumerate(mdp.transitions[state])
                if mdp.rewards[state][action] == reward
                and _distance(row, estimate) <= radius[state][action]
            )
        )
    return tuple(policy)


def extended_model(mdp: MDP, radius: Table, policy: Table | None = None) -> tuple[MDP, Solution]:
    """A finite model of plausible rows whose solution is optimal among all plausible rows.

    Each round solves the model and adds, for each pair, the row that maximises first P g and then
    P h. When none is new, (g, h) solves the optimality equations over every plausible row.
    A row depends only on an order of the states, so that time comes.
    """
    mixtures = [
        [dict(enumerate(policy[s]))] if policy else [{a: Fraction(1)} for a in range(len(rows))]
        for s, rows in enumerate(mdp.transitions)
    ]
    actions: list[list[tuple[_Row, Fraction]]] = [[] for _ in mixtures]
    order = list(range(mdp.num_states))
    solved: tuple[MDP, Solution] | None = None
    while True:
        grown = False
        for state, known in enumerate(actions):
            for mixture in mixtures[state]:
                action = _best_action(mdp, radius, state, mixture, order)
                if action not in known:
                    known.append(action)
                    grown = True
        if solved and not grown:
            return solved
        model = MDP(
            [[row for row, _ in known] for known in actions],
            [[reward for _, reward in known] for known in actions],
        )
        solution = solve(model)
        solved = model, solution
        order.sort(key=list(zip(solution.gain, solution.bias, strict=True)).__getitem__)


def _distance(row: Mapping[int, Fraction], other: Mapping[int, Fraction]) -> Fraction:
    zero = Fraction(0)
    return sum((abs(row.get(s, zero) - other.get(s, zero)) for s in {*row, *other}), zero)


def _best_action(
    mdp: MDP, radius: Table, state: int, mixture: Mapping[int, Fraction], order: Sequence[int]
) -> tuple[_Row, Fraction]:
    row: _Row = {}
    for action, weight in mixture.items():
        best = _best_row(mdp.transitions[state][action], radius[state][action], order)
        for successor, probability in best.items():
            row[successor] = row.get(successor, 0) + weight * probability
    reward = sum((weight * mdp.rewards[state][a] for a, weight in mixture.items()), Fraction())
    return {successor: p for successor, p in row.items() if p}, reward


def _best_row(estimate: Mapping[int, Fraction], radius: Fraction, order: Sequence[int]) -> _Row:
    """Move half the radius to the last state of `order`, taking it from the first states."""
    row = dict(estimate)
    *worse, best = order
    owed = min(Fraction(radius, 2), 1 - row.get(best, Fraction(0)))
    row[best] = row.get(best, 0) + owed
    for state in worse:
        if state in row:
            taken = min(owed, row[state])
            row[state] -= taken
            owed -= taken
    return row
