"""One question for an implementation, with its exact answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from satmdp.reference import MDP, InvalidInput
from satmdp.reference.display.result import any_digits
from satmdp.reference.errors import located, quoted
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.model.float_intake import Intake
from satmdp.reference.model.mdp import check_model, read_policy
from satmdp.reference.results import Policy

from ..judging.by_shape import find_quantity

if TYPE_CHECKING:
    from ..running.implementations import Implementation

DEFAULT_TOLERANCE = 1e-6
DEFAULT_TIMEOUT = 10.0
INPUTS = ("sigma", "policy", "radius", "warm_start")


@any_digits
@dataclass(frozen=True, init=False)
class Case:
    """A quantity of a model, with the further inputs that the quantity needs.

    `id` is stable within a case set, and `catches` is the kind of fault that a curated case is for.
    """

    quantity: str
    model: MDP
    sigma: Fraction | None
    policy: Policy | None
    radius: tuple[tuple[Fraction, ...], ...] | None
    warm_start: tuple[Fraction, ...] | None
    id: str
    catches: str | None

    def __init__(
        self,
        quantity: str,
        model: MDP,
        *,
        sigma: object = None,
        policy: object = None,
        radius: object = None,
        warm_start: object = None,
        id: str = "own",
        catches: str | None = None,
    ) -> None:
        needs = find_quantity(quantity).inputs
        check_model(model)
        if "warm_start" in needs and warm_start is None:
            warm_start = [0] * model.num_states
        for name, given in zip(INPUTS, (sigma, policy, radius, warm_start), strict=True):
            if (given is None) == (name in needs):
                raise InvalidInput(f"{quantity} {'needs' if given is None else 'takes no'} {name}")
        vars(self).update(
            quantity=quantity,
            model=model,
            sigma=None if sigma is None else read_number(sigma, "sigma"),
            policy=None if policy is None else read_policy(model, policy),
            radius=None if radius is None else _radius(radius, model),
            warm_start=None
            if warm_start is None
            else _numbers(warm_start, model.num_states, "warm_start"),
            id=id,
            catches=catches,
        )

    def __str__(self) -> str:
        return self.id

    @cached_property
    def expected(self) -> Any:
        """The exact answer, or None where it is undefined. Of several right answers it is one."""
        return find_quantity(self.quantity).solve(self)

    def arguments(self, *, layout: Layout = "sas") -> tuple[Any, ...]:
        """New arrays P and R, and then σ, the policy or the radii: `function(*arguments)`."""
        return tuple(value for name, value in floats(self, layout).items() if name != "warm_start")

    def check(
        self,
        implementation: "Implementation",
        *,
        layout: Layout = "sas",
        tolerance: float | str | Fraction = DEFAULT_TOLERANCE,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        """Run the implementation on this case, and raise AssertionError unless it is right."""
        from ..assertions import assert_case

        __tracebackhide__ = True
        assert_case(self, implementation, layout, tolerance, timeout)


def inputs(case: Case) -> dict[str, Any]:
    """The case's exact inputs besides the model."""
    return {name: getattr(case, name) for name in find_quantity(case.quantity).inputs}


def floats(case: Case, layout: Layout) -> dict[str, Any]:
    """All inputs by name, as the audited code gets them."""
    check_layout(layout)
    mdp = case.model
    if any(len(rows) != mdp.num_actions for rows in mdp.transitions):
        raise InvalidInput("arrays need the same number of actions in every state")
    transitions = np.zeros((mdp.num_states, mdp.num_actions, mdp.num_states))
    for state, action in np.ndindex(transitions.shape[:2]):
        row = mdp.transitions[state][action]
        transitions[state, action, list(row)] = [float(p) for p in row.values()]
    given: dict[str, Any] = {
        "P": transitions if layout == "sas" else transitions.swapaxes(0, 1).copy(),
        "R": np.array(mdp.rewards, dtype=float),
    }
    for name, value in inputs(case).items():
        kind = int if name == "policy" else float
        given[name] = float(value) if name == "sigma" else np.array(value, dtype=kind)
    return given


def check_layout(layout: object) -> None:
    if layout not in ("sas", "ass"):
        raise InvalidInput(f'layout must be "sas" or "ass", not {quoted(layout)}')


def read_number(value: object, name: str) -> Fraction:
    """Text at the value written, and a float by the rules for floats."""
    with located(name):
        return Intake().number(value)


def _entries(values: Any, count: int, name: str) -> Sequence[Any]:
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InvalidInput(f"{name} must be a list of {count} entries, not {quoted(values)}")
    listed = list(values)
    if len(listed) != count:
        raise InvalidInput(f"{name} has {len(listed)} entries, but needs {count}")
    return listed


def _numbers(values: object, count: int, name: str) -> tuple[Fraction, ...]:
    return tuple(read_number(value, name) for value in _entries(values, count, name))


def _radius(radius: Any, mdp: MDP) -> tuple[tuple[Fraction, ...], ...]:
    if isinstance(radius, str) or not np.iterable(radius):
        radius = [[radius] * len(rows) for rows in mdp.transitions]
    table = tuple(
        _numbers(entries, len(mdp.transitions[state]), f"radius of state {state}")
        for state, entries in enumerate(_entries(radius, mdp.num_states, "radius"))
    )
    if min(map(min, table)) < 0:
        raise InvalidInput("a radius is negative")
    return table
