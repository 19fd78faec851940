"""The values of an analysis for people, each as its shape asks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from itertools import count, groupby
from typing import Any

from ..display.blocks import MAX_ROWS, Block, Table, cut_table
from ..display.digits import short_fraction, to_decimal
from ..display.result import summary
from ..model.mdp import MDP, action_name, state_name
from ..results import Enclosure, Extended, Policy, Witness, decimal
from ..solvers.workbench import Workbench
from .quantity import Quantity, Shape

_SHOWN_RUNS = 16
_FEW_RUNS = 3
_MAX_DIGITS = 40
_SIDE_BY_SIDE = 5
_SHOWN_COLUMNS = 12
_BY_STATE = (Shape.PER_STATE, Shape.BIAS, Shape.POLICY)
_GRIDS = (Shape.PER_PAIR, Shape.MATRIX, Shape.POLICY_PER_STEP, Shape.ROW_PER_CLASS)


def shown_values(
    mdp: MDP, values: Sequence[tuple[Quantity, Any]], witnesses: Mapping[str, Witness]
) -> Iterator[Block]:
    """A table of the numbers, one of the values by state, and then each other value."""
    numbers = [(row, value) for row, value in values if row.is_numeric or value is None]
    if numbers:
        rows = [[q.name, q.symbol, *_cells(mdp, q, x, witnesses.get(q.key))] for q, x in numbers]
        yield Table(["quantity", "symbol", "decimal", "exact", "attained"], rows)
    said = {row.symbol for row, value in numbers if row.symbol and value is not None}
    rest = [(q, x) for q, x in values if (q, x) not in numbers and q.symbol not in said]
    columns = [(row, value) for row, value in rest if row.shape in _BY_STATE]
    # A policy alone, or a few gains beside the paper's numbers, fit in a line each.
    vectors = [(row, value) for row, value in columns if row.shape is not Shape.POLICY]
    if all(not row.inputs and len(list(groupby(x))) <= _FEW_RUNS for row, x in vectors):
        columns = []
    for first in range(0, len(columns), _SIDE_BY_SIDE):
        group = columns[first : first + _SIDE_BY_SIDE]
        if numbers or first:
            yield ""
        first_entries = (_entries(mdp, q.shape, x[: MAX_ROWS + 1]) for q, x in group)
        cells = zip(_states(mdp), *first_entries, strict=False)
        yield cut_table(["state", *(row.name for row, _ in group)], cells)
    for row, value in rest:
        if row.shape in _GRIDS:
            yield from ("", f"{row.name}:", _grid(mdp, row.shape, value))
        elif (row, value) not in columns:
            yield f"{row.name}: {_runs(_entries(mdp, row.shape, value))}"


def _cells(mdp: MDP, quantity: Quantity, value: Any, witness: Witness | None) -> list[str]:
    if value is None:
        return ["undefined", "", quantity.why_undefined(Workbench(mdp))]
    exact = "enclosure" if isinstance(value, Enclosure) else short_fraction(value)
    # A witness that is only added to the value, as π* is to ρ*, has a key of its own.
    shown = _attained(mdp, witness) if witness and not quantity.witness else ""
    return [_interval(value) if isinstance(value, Enclosure) else decimal(value), exact, shown]


def _attained(mdp: MDP, witness: Witness) -> str:
    if witness.target is not None:
        return f"from {state_name(mdp, witness.start)} to {state_name(mdp, witness.target)}"
    few = len(list(groupby(witness.policy))) <= _FEW_RUNS
    return f"by {_runs(_actions(mdp, witness.policy))}" if few else "see --json"


def _entries(mdp: MDP, shape: Shape, value: Any) -> list[str]:
    if shape is Shape.TRUTH:
        return ["yes" if value else "no"]
    if shape is Shape.CLASSES:
        return [summary([state_name(mdp, state) for state in members]) for members in value]
    return _actions(mdp, value) if shape is Shape.POLICY else list(map(_number, value))


def _grid(mdp: MDP, shape: Shape, value: Any) -> Table:
    """A row for each state, step or class. Past a dozen columns, the JSON has the rest."""
    if shape is Shape.POLICY_PER_STEP:
        steps = ([str(step), _runs(_actions(mdp, policy))] for step, policy in enumerate(value, 1))
        return cut_table(["step", "actions"], steps)
    if shape is Shape.PER_PAIR:
        pairs = ((s, a, x) for s, row in enumerate(value) for a, x in enumerate(row))
        cells = ([state_name(mdp, s), action_name(mdp, s, a), _number(x)] for s, a, x in pairs)
        return cut_table(["state", "action", "value"], cells)
    corner, labels = (
        ("from", _states(mdp)) if shape is Shape.MATRIX else ("class", map(str, count()))
    )
    more = ["..."] if mdp.num_states > _SHOWN_COLUMNS else []
    rows = (
        [label, *(short_fraction(x) or decimal(x) for x in row[:_SHOWN_COLUMNS]), *more]
        for label, row in zip(labels, value, strict=False)
    )
    return cut_table([corner, *_states(mdp)[:_SHOWN_COLUMNS], *more], rows)


def _number(value: Extended | int | Enclosure | None) -> str:
    """The exact value where it is short, with its decimal where that helps."""
    if value is None:
        return "undefined"
    if isinstance(value, Enclosure):
        return _interval(value)
    exact = short_fraction(value)
    return (
        f"{decimal(value)} ({exact})"
        if len(exact) > 5 and "/" in exact
        else exact or decimal(value)
    )


def _interval(value: Enclosure) -> str:
    """Rounded outward, with enough digits to show how narrow it is."""
    for digits in range(6, _MAX_DIGITS):
        lower = to_decimal(value.lower, digits=digits, rounding=ROUND_FLOOR)
        upper = to_decimal(value.upper, digits=digits, rounding=ROUND_CEILING)
        if value.upper == math.inf or Fraction(upper) - Fraction(lower) <= (
            value.upper - value.lower
        ) * Fraction(3, 2):
            break
    return f"[{lower}, {upper}]"


def _states(mdp: MDP) -> list[str]:
    return [state_name(mdp, state) for state in range(mdp.num_states)]


def _actions(mdp: MDP, policy: Policy) -> list[str]:
    return [action_name(mdp, state, action) for state, action in enumerate(policy)]


def _runs(entries: list[str]) -> str:
    """The entries in state order, with repeats counted and a long list cut short."""
    runs = [(entry, len(list(group))) for entry, group in groupby(entries)]
    shown = [entry if times == 1 else f"{entry} ×{times}" for entry, times in runs[:_SHOWN_RUNS]]
    return ", ".join(shown) + (", ... (see --json)" if len(runs) > len(shown) else "")
