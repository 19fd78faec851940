"""Simpler cases near a given one, the boldest first."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations

from . import scales
from .draft import ONE, Draft, Row, blend, likeliest, shifted
from .space import RAREST, Case, Space

Edit = Callable[[Draft], None]
_RARE = Fraction(1, 50)


def simplifications(case: Case, space: Space) -> Iterator[Callable[[], Case]]:
    """Each builds one candidate. It may lie outside the space, or be no simpler after all."""

    def edited(edit: Edit) -> Case:
        edit(draft := Draft(case, space))
        return draft.case()

    return (partial(edited, edit) for edit in _edits(Draft(case, space)))


def _edits(now: Draft) -> Iterator[Edit]:
    space = now.space
    if space.is_free:
        yield from _smaller_shapes(now)
    first = 0 if space.is_free else 1  # a user's model stays as it is
    # Small numbers often matter only in proportion to each other.
    yield from (partial(_magnify, number) for number in range(first, len(now.tables)))
    for number, table in enumerate(now.tables[first:], first):
        for s, a in now.pairs:
            if number:
                yield partial(_set, number, s, a, now.main.rows[s][a], now.main.rewards[s][a])
            row, reward = table.rows[s][a], table.rewards[s][a]
            for plain in _plainer_rows(row):
                yield partial(_set, number, s, a, plain, reward)
            for paid in _plainer(reward):
                if 0 <= paid <= 1:
                    yield partial(_set, number, s, a, row, paid)
    for kind, most in {"sigma": ONE, "discount": 1 - RAREST, "radius": 2 * ONE}.items():
        for name in space.named(kind):
            plainer = (x for x in _plainer(now.values[name]) if 0 <= x <= most)
            yield from (partial(_assign, {name: x}) for x in plainer)
    for name in space.named("horizon"):
        yield from (partial(_assign, {name: steps}) for steps in range(1, now.values[name]))
    if line := space.line:
        inside = (x for x in _plainer(now.values[line.name]) if line.lower < x < line.upper)
        yield from (partial(_assign, {line.name: x, "model": line.model_at(x)}) for x in inside)


def _smaller_shapes(now: Draft) -> Iterator[Edit]:
    actions = range(len(now.main.rows[0]))
    if now.size - 1 in now.space.states:
        for gone, heir in permutations(range(now.size), 2):
            yield partial(Draft.remove_state, gone=gone, heir=heir)
    if len(actions) - 1 in now.space.actions:
        for action in actions:
            yield partial(Draft.remove_action, gone=[action] * now.size)
        # Once a state repeats an action, it can spare one, though not the same as the others.
        yield partial(Draft.remove_action, gone=[_spare(now, s) for s in range(now.size)])
    for state in range(now.size):
        for source, action in permutations(actions, 2):
            yield partial(Draft.copy_action, state=state, source=source, action=action)


def _spare(now: Draft, state: int) -> int:
    actions = list(zip(now.main.rows[state], now.main.rewards[state], strict=True))
    return max(range(len(actions)), key=lambda a: (actions.count(actions[a]), a))


def _set(number: int, state: int, action: int, row: Row, reward: Fraction, draft: Draft) -> None:
    if number == 0:
        draft.set_row(state, action, row)
        draft.set_reward(state, action, reward)
    else:
        table = draft.tables[number]
        table.rows[state][action], table.rewards[state][action] = row, reward


def _magnify(number: int, draft: Draft) -> None:
    """Ten times the model's rare probabilities, or ten times another model's differences."""
    main, table = draft.main, draft.tables[number]
    for s, a in draft.pairs:
        row, reward = main.rows[s][a], main.rewards[s][a]
        if number == 0:
            rare = {state: 9 * p for state, p in row.items() if p < _RARE}
            top = {likeliest(row): sum(rare.values(), Fraction(0))}
            if min((larger := blend((row, ONE), (rare, ONE), (top, -ONE))).values()) > 0:
                draft.set_row(s, a, larger)
        else:
            if min((larger := blend((row, -9 * ONE), (table.rows[s][a], 10 * ONE))).values()) > 0:
                table.rows[s][a] = larger
            if 0 <= (paid := 10 * table.rewards[s][a] - 9 * reward) <= 1:
                table.rewards[s][a] = paid


def _assign(values: Case, draft: Draft) -> None:
    draft.values |= values


def _plainer_rows(row: Row) -> Iterator[Row]:
    if len(row) > 1:
        yield from ({state: ONE} for state in row)
        yield dict.fromkeys(row, Fraction(1, len(row)))
        top = likeliest(row)
        for state in (state for state in row if state != top):
            yield shifted(row, state, top, ONE)
            both = row[state] + row[top]
            for p in _plainer(row[state]):
                if 0 < p < both:
                    yield blend(({**row, state: p, top: both - p}, ONE))


def _plainer(value: Fraction) -> list[Fraction]:
    """Numbers with smaller denominators: near it, and then nearer to 1/2 on a logarithmic scale."""
    near = [value.limit_denominator(most) for most in (1, 2, 4, 10, 100)]
    near += [scales.rounded(value, digits) for digits in (1, 2)]
    near += [1 - scales.rounded(1 - value, digits) for digits in (1, 2)]
    for tiny in (Fraction(1, 10**k) for k in range(1, len(str(value.denominator)))):
        near.append(tiny if 2 * value < 1 else 1 - tiny)
    plainer = (x for x in {Fraction(0), ONE, *near} if _rank(x) < _rank(value))
    return sorted(plainer, key=_rank)


def _rank(value: Fraction) -> tuple[int, Fraction]:
    return value.denominator, abs(value)
