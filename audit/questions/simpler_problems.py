"""Simpler problems: fewer states, then fewer actions, then simpler numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations, product
from typing import Any

from satmdp.reference import MDP
from .problem import Problem

# Positive radii make extended value iteration converge, in about 1/radius sweeps.
LEAST_RADIUS = Fraction(1, 64)
_Row = Mapping[int, Fraction]
_MAX_ACTION_CHOICES = 81


def _restricted(
    case: Problem, kept: Mapping[int, Sequence[int]], redirect: Callable[[int, _Row], _Row]
) -> Problem:
    """The case on the kept states and actions. `redirect` takes a row off the other states."""
    mdp, index = case.model, {state: place for place, state in enumerate(kept)}

    def table(entry: Callable[[int, int], Any]) -> list[list[Any]]:
        return [[entry(s, a) for a in actions] for s, actions in kept.items()]

    def row(state: int, action: int) -> _Row:
        return {index[s]: p for s, p in redirect(state, mdp.transitions[state][action]).items()}

    changes: dict[str, Any] = {"model": MDP(table(row), table(lambda s, a: mdp.rewards[s][a]))}
    if policy := case.policy:
        changes["policy"] = [
            actions.index(policy[s]) if policy[s] in actions else 0 for s, actions in kept.items()
        ]
    if case.target:
        changes["target"] = [index[s] for s in case.target if s in index] or [len(kept) - 1]
    if (radius := case.radius) and case.warm_start:
        changes["radius"] = table(lambda s, a: radius[s][a])
        changes["warm_start"] = [case.warm_start[s] for s in kept]
    return replace(case, **changes)


def _moved(row: _Row, source: int, target: int) -> _Row:
    moved = dict(row)
    moved[target] = moved.get(target, 0) + moved.pop(source, Fraction(0))
    return moved


def _fewer_states(case: Problem) -> Iterator[Problem]:
    states, actions = range(case.model.num_states), range(case.model.num_actions)
    for state in states:
        yield _restricted(case, {state: actions}, lambda s, _: {s: Fraction(1)})
    for gone in reversed(states):
        kept = {state: actions for state in states if state != gone}
        # Its mass goes to one other state, or (None) stays where it came from.
        for heir in (*kept, None) if kept else ():

            def redirect(state: int, row: _Row, gone: int = gone, heir: int | None = heir) -> _Row:
                return _moved(row, gone, state if heir is None else heir)

            yield _restricted(case, kept, redirect)


def _fewer_actions(case: Problem) -> Iterator[Problem]:
    states, actions = case.model.num_states, range(case.model.num_actions)
    if len(actions) == 1:
        return
    if case.policy:
        yield replace(case, model=case.played, policy=None)
    alike = [(action,) * states for action in actions]
    for dropped in (*alike, *islice(product(actions, repeat=states), _MAX_ACTION_CHOICES)):
        kept = {s: [a for a in actions if a != gone] for s, gone in enumerate(dropped)}
        yield _restricted(case, kept, lambda _, row: row)


def _simpler_rows(case: Problem) -> Iterator[Problem]:
    mdp = case.model
    for state, action in product(range(mdp.num_states), range(mdp.num_actions)):
        row = mdp.transitions[state][action]
        options: list[_Row] = [{successor: Fraction(1)} for successor in range(mdp.num_states)]
        for source, target in permutations(row, 2):
            both = row[source] + row[target]
            options += [
                {**row, source: p, target: both - p} for p in _simpler(row[source]) if p <= both
            ]
        for option in options:
            rows = _with(mdp.transitions, (state, action), option)
            yield replace(case, model=MDP(rows, mdp.rewards))


def _simpler_numbers(case: Problem) -> Iterator[Problem]:
    mdp = case.model
    for state, action in product(range(mdp.num_states), range(mdp.num_actions)):
        for reward in _simpler(mdp.rewards[state][action]):
            rewards = _with(mdp.rewards, (state, action), reward)
            yield replace(case, model=MDP(mdp.transitions, rewards))
        for radius in _simpler(case.radius[state][action]) if case.radius else ():
            if radius >= LEAST_RADIUS:
                yield replace(case, radius=_with(case.radius, (state, action), radius))
    for sigma in _simpler(case.sigma) if case.sigma else ():
        yield replace(case, sigma=sigma)
    # A discount or a horizon of 0 is outside what many libraries take.
    for discount in _simpler(case.discount) if case.discount else ():
        if 0 < discount < 1:
            yield replace(case, discount=discount)
    if steps := case.horizon:
        yield from (replace(case, horizon=n) for n in (1, 2, steps // 2, steps - 1) if n)
    for state in case.target or ():
        yield replace(case, target=(state,))
    if case.warm_start:
        yield replace(case, warm_start=None)
        for state, value in enumerate(case.warm_start):
            for simpler in _simpler(value):
                yield replace(case, warm_start=_with(case.warm_start, (state,), simpler))


def _simpler(value: Fraction) -> list[Fraction]:
    """0, 1, and the value rounded down and up to ever more binary digits."""
    options = [Fraction(0), Fraction(1)]
    bits = value.denominator.bit_length() - 1
    for kept in sorted({1, 2, 3, bits // 4, bits // 2, 3 * bits // 4, bits - 1}):
        if 0 < kept < bits:
            below = Fraction(int(value * 2**kept // 1), 2**kept)
            options += [below, below + Fraction(1, 2**kept)]
    return list(dict.fromkeys(options))


def _with(table: Any, place: tuple[int, ...], value: object) -> Any:
    """Nested tuples with one entry replaced."""
    if not place:
        return value
    first = place[0]
    return (*table[:first], _with(table[first], place[1:], value), *table[first + 1 :])


MOVES: list[Callable[[Any], Iterator[Problem]]] = [
    _fewer_states,
    _fewer_actions,
    _simpler_rows,
    _simpler_numbers,
]
