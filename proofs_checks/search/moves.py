"""From a case to a neighbour."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from random import Random

from satmdp.reference.model.distribution import l1_distance
from satmdp.reference.solvers.workbench import Workbench
from . import scales
from .draft import ONE, Draft, Row, blend, likeliest, renamed, shifted
from .space import RAREST, Case, Space, role

Move = Callable[[Draft, Random], None]
RowChange = Callable[[Row, int, Random], Row]


def neighbour(case: Case, space: Space, rng: Random, *, graph: bool, resize: bool) -> Case:
    """One move away, or a few. It may lie outside the space.

    For a `graph` no move makes a row more random, and only `resize` lets the shape change.
    """
    draft = Draft(case, space)
    groups: list[tuple[float, Move]] = []
    if space.is_free:
        groups += _GRAPH_MOVES if graph else [*_GRAPH_MOVES, *_CHANCE_MOVES]
        groups += _SIZE_MOVES if resize else []
    if draft.others:
        groups.append((12, change_other))
    if space.line:
        groups.append((12, _along_the_line))
    for kind in ("policy", "state", "sigma", "discount", "horizon", "radius"):
        groups += [(3, partial(change_value, name=name)) for name in space.named(kind)]
    if not groups:
        return case
    weights, moves = zip(*groups, strict=True)
    for move in rng.choices(moves, weights, k=rng.choice((1, 1, 1, 1, 2, 2, 3))):
        move(draft, rng)
    return draft.case()


def change_value(draft: Draft, rng: Random, name: str) -> None:
    """Move a policy, a state or a number."""
    value, rows = draft.values[name], draft.main.rows
    match role(name):
        case "policy" if rng.random() < 0.2:
            # Many statements are about an optimal policy, which chance seldom hits.
            value = Workbench(rng.choice(draft.tables).model()).optimal_policy
        case "policy":
            state = rng.randrange(draft.size)
            value = (*value[:state], rng.randrange(len(rows[state])), *value[state + 1 :])
        case "state":
            value = rng.randrange(draft.size)
        case "sigma":
            # The σ-gaps jump at the gains of policies.
            bench = Workbench(draft.main.model())
            if rng.random() < 0.5:
                bench = bench.under([rng.randrange(len(actions)) for actions in rows])
            value = scales.moved(value, rng, [max(bench.optimal_gains)] * 3)
        case "discount":
            value = min(scales.moved(value, rng, [ONE]), 1 - RAREST)
        case "radius":
            value = 2 * scales.moved(value / 2, rng, [])
        case "horizon":
            value = rng.choice((value - 1, value + 1, value // 2, value * 2))
            value = min(max(value, 1), draft.space.longest_horizon)
    draft.values[name] = value


def change_other(draft: Draft, rng: Random) -> None:
    """Move a second model, mostly by changing how it differs from the first."""
    main, other = draft.main, rng.choice(draft.others)
    differences = [
        difference
        for s, a in draft.pairs
        for difference in (
            l1_distance(main.rows[s][a], other.rows[s][a]) if _differ(draft, s, a) else 0,
            abs(main.rewards[s][a] - other.rewards[s][a]),
        )
        if difference
    ]
    # A bound in the largest difference is tightest when other pairs differ by as much.
    size = max(differences) if differences and rng.random() < 0.7 else scales.share(rng)
    way, by = rng.random(), scales.factor(rng)
    for s, a in draft.pairs if way < 0.15 else _some_pairs(draft, rng):
        row, reward = main.rows[s][a], main.rewards[s][a]
        if way < 0.3:
            mixed = blend((row, 1 - by), (other.rows[s][a], by))
            if min(mixed.values()) > 0 and max(p.denominator for p in mixed.values()) < 10**18:
                other.rows[s][a] = mixed
            change = scales.rounded((other.rewards[s][a] - reward) * by)
            other.rewards[s][a] = scales.clamped(reward + change)
        elif way < 0.6:
            target = rng.choice([*row, rng.randrange(draft.size)])
            other.rows[s][a] = shifted(row, rng.choice(list(row)), target, Fraction(size, 2))
        elif way < 0.8:
            other.rewards[s][a] = scales.clamped(reward + rng.choice((size, -size)))
        elif way < 0.9:
            other.rows[s][a], other.rewards[s][a] = row, reward
        else:
            change_row = rng.choice((_redirected, _leaking, _tilted))
            other.rows[s][a] = change_row(other.rows[s][a], draft.size, rng)


def _differ(draft: Draft, state: int, action: int) -> bool:
    return any(t.rows[state][action] != draft.main.rows[state][action] for t in draft.others)


def _along_the_line(draft: Draft, rng: Random) -> None:
    line = draft.space.line
    assert line is not None
    point, anew = (
        draft.values[line.name],
        scales.placed(scales.share(rng), line.lower, line.upper),
    )
    mark = rng.choice([end for end in (line.lower, line.upper, anew) if isinstance(end, Fraction)])
    point = rng.choice((anew, mark + scales.rounded((point - mark) * scales.factor(rng))))
    if line.lower < point < line.upper:
        draft.values |= {line.name: point, "model": line.model_at(point)}


def _some_pairs(draft: Draft, rng: Random) -> list[tuple[int, int]]:
    """One pair; or those of a state, as a best policy would else dodge; or those of an action."""
    state, action = rng.choice(draft.pairs)
    way = rng.random()
    if way < 0.7:
        return [(state, action)]
    return [(s, a) for s, a in draft.pairs if (s == state if way < 0.9 else a == action)]


def _on_rows(change: RowChange) -> Move:
    def move(draft: Draft, rng: Random) -> None:
        luck = rng.random()  # the same for each row, so that they change alike
        for s, a in _some_pairs(draft, rng):
            draft.set_row(s, a, change(draft.main.rows[s][a], draft.size, Random(luck)))

    return move


def _redirected(row: Row, states: int, rng: Random) -> Row:
    return {rng.randrange(states): ONE}


def _rewired(row: Row, states: int, rng: Random) -> Row:
    """One successor's probability goes to any state, or to another successor."""
    target = rng.choice((rng.randrange(states), rng.choice(list(row))))
    return shifted(row, rng.choice(list(row)), target, ONE)


def _leaking(row: Row, states: int, rng: Random) -> Row:
    source = likeliest(row)
    mass = scales.tilted(row[source] * scales.share(rng), row[source], ONE)
    return shifted(row, source, rng.randrange(states), mass)


def _tilted(row: Row, states: int, rng: Random) -> Row:
    if len(row) < 2:
        return _leaking(row, states, rng)
    first, second = rng.sample(list(row), 2)
    both = row[first] + row[second]
    part = scales.tilted(row[first], both, scales.factor(rng))
    return blend(({**row, first: part, second: both - part}, ONE))


def _even(row: Row, states: int, rng: Random) -> Row:
    """Uniform on its successors, or on all states but perhaps one."""
    successors = {*row} if rng.random() < 0.6 else {*range(states)} - {rng.randrange(states + 1)}
    return dict.fromkeys(sorted(successors), Fraction(1, len(successors))) if successors else row


def _scale_rare(draft: Draft, rng: Random) -> None:
    """Scale every probability up to some level, which keeps the proportions among them."""
    s, a = rng.choice(draft.pairs)
    level = rng.choice((ONE, min(draft.main.rows[s][a].values())))
    by = scales.factor(rng)
    for s, a in draft.pairs:
        row = draft.main.rows[s][a]
        top = likeliest(row)
        rest = {j: scales.rounded(p * by) if p <= level else p for j, p in row.items() if j != top}
        if rest and sum(rest.values()) < 1:
            draft.set_row(s, a, blend(({**rest, top: 1 - sum(rest.values(), Fraction(0))}, ONE)))


def _linger(draft: Draft, rng: Random) -> None:
    """Slow some rows down, or all, without changing where they lead in the end."""
    going = scales.share(rng)
    for s, a in draft.pairs if rng.random() < 0.3 else _some_pairs(draft, rng):
        rest = {j: scales.rounded(p * going) for j, p in draft.main.rows[s][a].items() if j != s}
        if (leaving := sum(rest.values(), Fraction(0))) <= 1:
            draft.set_row(s, a, blend(({**rest, s: 1 - leaving}, ONE)))


def _pay(draft: Draft, rng: Random) -> None:
    (s, a), *_ = pairs = _some_pairs(draft, rng)
    mark = rng.choice(rng.choice(draft.main.rewards))
    reward = scales.moved(draft.main.rewards[s][a], rng, [mark])
    for s, a in pairs:
        draft.set_reward(s, a, reward)


def _copy_action(draft: Draft, rng: Random) -> None:
    state, source = rng.choice(draft.pairs)
    actions = range(len(draft.main.rows[state]))
    for action in actions if rng.random() < 0.5 else [rng.choice(actions)]:
        draft.copy_action(state, source, action)


def _swap_rows(draft: Draft, rng: Random) -> None:
    """In a graph this keeps the number of edges into each state."""
    (s, a), (t, b) = rng.choices(draft.pairs, k=2)
    for table in draft.tables:
        table.rows[s][a], table.rows[t][b] = table.rows[t][b], table.rows[s][a]


def _repeat_state(draft: Draft, rng: Random) -> None:
    """Other states do as one does, turned round the ring of states."""
    source, size = rng.randrange(draft.size), draft.size
    for state in range(size) if rng.random() < 0.5 else [rng.randrange(size)]:
        turned = [(s + state - source) % size for s in range(size)]
        for table in draft.tables:
            table.rows[state] = [renamed(row, turned) for row in table.rows[source]]


def _add_state(draft: Draft, rng: Random) -> None:
    """A twin of a successor, or a stop on the way to it."""
    if draft.size + 1 in draft.space.states:
        pairs = _some_pairs(draft, rng)
        old = rng.choice(list(draft.main.rows[pairs[0][0]][pairs[0][1]]))
        new, stop = draft.add_state(like=old), rng.random() < 0.5
        number = [new if s == old else s for s in range(new)]
        for table in draft.tables:
            if stop:
                table.rows[new] = [{old: ONE}] * len(table.rows[new])
            for s, a in pairs:
                table.rows[s][a] = renamed(table.rows[s][a], [*number, new])


def _remove_state(draft: Draft, rng: Random) -> None:
    if draft.size - 1 in draft.space.states:
        draft.remove_state(*rng.sample(range(draft.size), 2))


def _add_action(draft: Draft, rng: Random) -> None:
    if (count := len(draft.main.rows[0])) + 1 in draft.space.actions:
        draft.add_action(like=rng.randrange(count))


def _remove_action(draft: Draft, rng: Random) -> None:
    if (count := len(draft.main.rows[0])) - 1 in draft.space.actions:
        draft.remove_action([rng.randrange(count) for _ in range(draft.size)])


# Each with how often it is tried.
_GRAPH_MOVES: list[tuple[float, Move]] = [
    (2, _on_rows(_redirected)),
    (3, _on_rows(_rewired)),
    (5, _pay),
    (1.5, _copy_action),
    (1, _swap_rows),
    (0.3, _repeat_state),
]
_CHANCE_MOVES: list[tuple[float, Move]] = [
    (2, _on_rows(_leaking)),
    (5, _on_rows(_tilted)),
    (0.7, _on_rows(_even)),
    (1.5, _scale_rare),
    (1, _linger),
]
_SIZE_MOVES: list[tuple[float, Move]] = [
    (1, _add_state),
    (1, _remove_state),
    (0.3, _add_action),
    (0.5, _remove_action),
]
