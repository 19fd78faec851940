"""The values of an analysis for people, each as its shape asks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..display.blocks import Block, Table
from ..display.digits import brief, short_fraction
from ..model.mdp import MDP, action_name, state_name
from ..results import Enclosure, Policy, Witness, decimal
from ..solvers.workbench import Workbench
from .quantity import Quantity, Shape

_SHOWN_RUNS = 16
_FEW_RUNS = 3


def shown_values(
    mdp: MDP, values: Sequence[tuple[Quantity, Any]], witnesses: Mapping[str, Witness]
) -> Iterator[Block]:
    """A table of the numbers, and then a line for each other value."""
    numbers = [(row, value) for row, value in values if row.is_numeric or value is None]
    if numbers:
        rows = [[q.name, q.symbol, *_cells(mdp, q, x, witnesses.get(q.key))] for q, x in numbers]
        yield Table(["quantity", "symbol", "decimal", "exact", "attained"], rows)
    said = {row.symbol for row, value in numbers if row.symbol and value is not None}
    for row, value in values:
        if (row, value) not in numbers and row.symbol not in said:
            yield f"{row.name}: {_line(mdp, row.shape, value)}"


def _cells(mdp: MDP, quantity: Quantity, value: Any, witness: Witness | None) -> list[str]:
    if value is None:
        return ["undefined", "", quantity.why_undefined(Workbench(mdp))]
    exact = "enclosure" if isinstance(value, Enclosure) else short_fraction(value)
    # A witness that is only added to the value, as π* is to ρ*, has a key of its own.
    shown = _attained(mdp, witness) if witness and not quantity.witness else ""
    return [decimal(value), exact, shown]


def _attained(mdp: MDP, witness: Witness) -> str:
    if witness.target is not None:
        return f"from {state_name(mdp, witness.start)} to {state_name(mdp, witness.target)}"
    few = len(list(groupby(witness.policy))) <= _FEW_RUNS
    return f"by {_runs(_actions(mdp, witness.policy))}" if few else "see --json"


def _line(mdp: MDP, shape: Shape, value: Any) -> str:
    if shape is Shape.TRUTH:
        return "yes" if value else "no"
    return _runs(_actions(mdp, value) if shape is Shape.POLICY else list(map(brief, value)))


def _actions(mdp: MDP, policy: Policy) -> list[str]:
    return [action_name(mdp, state, action) for state, action in enumerate(policy)]


def _runs(entries: list[str]) -> str:
    """The entries in state order, with repeats counted and a long list cut short."""
    runs = [(entry, len(list(group))) for entry, group in groupby(entries)]
    shown = [entry if count == 1 else f"{entry} ×{count}" for entry, count in runs[:_SHOWN_RUNS]]
    return ", ".join(shown) + (", ... (see --json)" if len(runs) > len(shown) else "")
