"""What a quantity can need besides the model, read from what users give."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from ..errors import InvalidInput, quoted
from ..model.float_intake import counted, read_number, read_numbers, read_sigma
from ..model.mdp import MDP, read_policy
from .quantity import Quantity


def read_inputs(mdp: MDP, given: Mapping[str, object]) -> dict[str, Any]:
    """The inputs in exact form. One that is None counts as not given."""
    for name in given.keys() - INPUTS.keys():
        raise InvalidInput(f"there is no input {quoted(name)}; choose from {', '.join(INPUTS)}")
    return {name: INPUTS[name](mdp, value) for name, value in given.items() if value is not None}


def inputs_for(quantity: Quantity, mdp: MDP, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the exact inputs that the quantity takes. Raises if one is missing."""
    for name in quantity.inputs:
        if name not in inputs:
            raise InvalidInput(f"{quantity.key} needs {name}; give {name}= or --{name}")
    return {name: inputs[name] for name in quantity.inputs}


def refuse_unused(names: Iterable[str], quantities: Iterable[Quantity]) -> None:
    """An input that changed nothing would mislead."""
    rows = list(quantities)
    for name in names:
        if not any(name in row.inputs for row in rows):
            keys = ", ".join(row.key for row in rows)
            raise InvalidInput(f"{keys} {'takes' if len(rows) == 1 else 'take'} no {name}")


def _radius(mdp: MDP, radius: object) -> tuple[tuple[Fraction, ...], ...]:
    if isinstance(radius, str) or not isinstance(radius, Iterable):
        radius = [[read_number(radius, "radius")] * len(rows) for rows in mdp.transitions]
    table = tuple(
        read_numbers(entries, len(mdp.transitions[state]), f"radius of state {state}")
        for state, entries in enumerate(counted(radius, mdp.num_states, "radius"))
    )
    if min(map(min, table)) < 0:
        raise InvalidInput("a radius is negative")
    return table


INPUTS: dict[str, Callable[[MDP, Any], Any]] = {
    "policy": read_policy,
    "sigma": lambda mdp, sigma: read_sigma(sigma),
    "radius": _radius,
}
