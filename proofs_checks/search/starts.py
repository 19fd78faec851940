"""Random cases to start from: formless ones, and ones in which each action follows a rule."""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Any

from satmdp.reference import MDP
from . import scales
from .draft import ONE, Draft, Row, blend
from .moves import change_other, change_value
from .space import Case, Space

_TRIES = 6


def random_case(space: Space, rng: Random, *, graph: bool, base: Case) -> Case | None:
    """One inside the space, or None if none turned up. `base` has the entries that never move.

    A `graph` is as deterministic as the class allows.
    """
    states, actions = (_size(sizes, rng) for sizes in (space.states, space.actions))
    for attempt in range(_TRIES):
        values: dict[str, Any] = {}
        if line := space.line:
            values[line.name] = scales.placed(scales.share(rng), line.lower, line.upper)
            model = line.model_at(values[line.name])
        elif space.models:
            model = rng.choice(space.models)
        else:
            model = _model(space, rng, states, actions, graph, help=attempt >= _TRIES // 2)
        if space.in_class(model):
            case = completed(space, rng, {**base, **values, "model": model})
            if space.admits(case):
                return case
    return None


def completed(space: Space, rng: Random, known: Case) -> Case:
    """The case with its model kept, and all else that varies drawn anew."""
    model: MDP = known["model"]
    first = {
        "other_model": model,
        "policy": tuple(rng.randrange(len(rows)) for rows in model.transitions),
        "state": 0,
        "horizon": rng.randint(1, min(8, space.longest_horizon)),
        **dict.fromkeys(("sigma", "discount", "radius"), scales.share(rng)),
    }
    drawn = {name: value for role, value in first.items() for name in space.named(role)}
    draft = Draft({name: drawn.get(name, known.get(name)) for name in space.names}, space)
    for name in drawn:
        change_value(draft, rng, name)
    for _ in range(rng.choice((1, 1, 2, 8)) if draft.others else 0):
        change_other(draft, rng)
    return draft.case()


def _size(sizes: range, rng: Random) -> int:
    """Small sizes are cheap, and hold most counterexamples; but the least is often degenerate."""
    if rng.random() < 0.5:
        return rng.choice(sizes)
    return rng.choice(sizes[1:3] if sizes[0] == 1 and len(sizes) > 1 else sizes[:2])


def _model(space: Space, rng: Random, states: int, actions: int, graph: bool, help: bool) -> MDP:
    """With `help`, it gets transitions that bring it into the usual classes."""
    rule = _regular if rng.random() < 0.5 else _formless
    columns = [_action(rule, rng, states, graph) for _ in range(actions)]
    ring = [{(s + 1) % states: ONE} for s in range(states)]
    if "periodic" in space.properties:
        period = rng.choice([k for k in range(2, states + 1) if states % k == 0] or [1])
        columns = [[_phased(row, s, period) for s, row in enumerate(rows)] for rows in columns]
    if help:
        weight = scales.share(rng)
        everywhere = space.properties & {"unichain", "irreducible", "aperiodic"}
        for rows in columns if everywhere else columns[:1]:
            for s, row in enumerate(rows):
                rows[s] = ring[s] if graph and not everywhere else _mixed(row, ring[s], weight)
                if "aperiodic" in everywhere and (s == 0 or "irreducible" not in everywhere):
                    rows[s] = _mixed(rows[s], {s: ONE}, Fraction(1, 2))
    return MDP(list(zip(*columns, strict=True)), _rewards(rng, states, actions))


def _action(
    rule: Callable[[Random, int], list[int]], rng: Random, states: int, graph: bool
) -> list[Row]:
    rows: list[Row] = [{successor: ONE} for successor in rule(rng, states)]
    for _ in range(0 if graph else rng.choice((0, 1, 1, 2))):
        weight, slips = scales.share(rng), rule(rng, states)
        for state, row in enumerate(rows):
            if rule is _regular:
                rows[state] = _mixed(row, {slips[state]: ONE}, weight)
            elif rng.random() < 0.6:
                rows[state] = _mixed(row, {slips[state]: ONE}, scales.share(rng))
    return rows


def _formless(rng: Random, states: int) -> list[int]:
    """A successor for each state: any map, or a permutation."""
    every = range(states)
    return rng.choices(every, k=states) if rng.random() < 0.6 else rng.sample(every, states)


def _regular(rng: Random, states: int) -> list[int]:
    """A step along a line, or an affine map round a ring, such as a turn or a reset."""
    if rng.random() < 0.4:
        step = rng.choice((-1, 0, 1))
        return [min(max(s + step, 0), states - 1) for s in range(states)]
    slope, offset = rng.choice((0, 1, 1, rng.randrange(states))), rng.randrange(states)
    return [(slope * s + offset) % states for s in range(states)]


def _mixed(row: Row, other: Row, weight: Fraction) -> Row:
    return blend((row, 1 - weight), (other, weight))


def _phased(row: Row, state: int, period: int) -> Row:
    """Each successor becomes its neighbour in the phase after the state's."""
    return blend(*(({j - j % period + (state + 1) % period: p}, ONE) for j, p in row.items()))


def _rewards(rng: Random, states: int, actions: int) -> list[list[Fraction]]:
    """For each pair, for each state, or a prize in one place."""
    way, prize = rng.random(), rng.randrange(states)
    if way < 0.6:
        return [[scales.unit(rng) for _ in range(actions)] for _ in range(states)]
    paid = [scales.unit(rng) if way < 0.8 else Fraction(s == prize) for s in range(states)]
    return [[reward] * actions for reward in paid]
