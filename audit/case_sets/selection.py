"""The versioned case sets: the curated cases, and then seeded random ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from satmdp.reference import InvalidInput, solve
from satmdp.reference.errors import quoted
from satmdp.reference.model.rationals import whole_number
from satmdp.reference.quantities.quantity import Shape
from satmdp.reference.quantities.table import QUANTITIES
from ..questions.case import Case
from ..questions.question import Question
from ..questions.scope import (
    DEFAULT_MAX_DIAMETER,
    DEFAULT_MIN_PROBABILITY,
    DEFAULT_TOLERANCE,
    Number,
    Scope,
    read_scope,
)
from .curated import curated_cases
from .random_models import random_case

NEWEST_CASE_SET = 1
FIRST_QUANTITIES = (
    *("optimal_gain", "optimal_gains", "optimal_policy", "optimal_bias", "diameter"),
    *("worst_case_diameter", "gap", "start_state_gap", "sigma_margin", "min_sigma_gap"),
    *("max_sigma_gap", "policy_gain", "policy_bias", "policy_diameter", "optimistic_gain"),
    *("optimistic_policy", "communicating", "states", "actions"),
)
DEFAULT_EXAMPLES = 200
MAX_EXAMPLES = 100_000
# A narrow scope holds few distinct cases, so the search for new ones has to end.
_DRAWS_FOR_EACH_EXAMPLE = 20


def cases(
    quantity: str,
    *,
    assume: str | Iterable[str] = "communicating",
    tolerance: Number = DEFAULT_TOLERANCE,
    min_probability: Number = DEFAULT_MIN_PROBABILITY,
    max_diameter: Number = DEFAULT_MAX_DIAMETER,
    any_rewards: bool = False,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    case_set: int = NEWEST_CASE_SET,
) -> tuple[Any, ...]:
    """The cases that `audit` runs with these options, for `pytest.mark.parametrize`.

    Each is a Case, or a BoundCase if the quantity is the id of a bound.

    >>> [case.id for case in cases("optimal_gain", case_set=1)[:3]]
    ['one-state', 'no-reward', 'bandit']
    """
    scope = read_scope(assume, tolerance, min_probability, max_diameter, any_rewards)
    return select(quantity, scope, examples, seed, case_set)


def select(
    quantity: str, scope: Scope, examples: int, seed: int, case_set: int
) -> tuple[Question, ...]:
    """The curated cases that are in scope, and up to `examples` distinct random ones."""
    examples = whole_number(examples, "examples", most=MAX_EXAMPLES)
    seed = whole_number(seed, "seed", most=2**64)
    if whole_number(case_set, "case_set", least=1) > NEWEST_CASE_SET:
        raise InvalidInput(
            f"this release has case sets up to {NEWEST_CASE_SET}; upgrade satmdp for a newer one"
        )
    if isinstance(quantity, str) and quantity in QUANTITIES:
        curated = list(filter(scope.admits, map(_as_released, curated_cases(quantity, scope))))

        def draw(index: int) -> Question:
            return _as_released(random_case(quantity, scope, seed, index))

    else:
        from .random_formulas import random_formula_case

        curated, bound = [], _bound_id(quantity)

        def draw(index: int) -> Question:
            return random_formula_case(bound, seed, index)

    drawn = _distinct(map(draw, range(examples * _DRAWS_FOR_EACH_EXAMPLE)))
    chosen = (*curated, *islice((case for case in drawn if case.is_fair(scope)), examples))
    if not chosen:
        raise InvalidInput(f"no case for {quantity} fits these options; loosen one")
    return chosen


def _as_released(case: Case) -> Case:
    """Set 1 shows the optimal bias of `solve`, and only where ρ* is the same from every state."""
    if case.row.shape is Shape.BIAS and not case.inputs:
        solution = solve(case.model)
        vars(case)["expected"] = solution.bias if len(set(solution.gain)) == 1 else None
    return case


def _bound_id(quantity: str) -> str:
    from satmdp.bounds.formulas.catalogue import find

    try:
        return find(quantity).id
    except InvalidInput:
        raise InvalidInput(
            f"no quantity {quoted(quantity)}; choose from {', '.join(QUANTITIES)}, "
            "or the bounds that `satmdp bounds` lists"
        ) from None


def _distinct(drawn: Iterable[Question]) -> Iterator[Question]:
    seen = set()
    for case in drawn:
        key = replace(case, id="")  # type: ignore[type-var]
        if key not in seen:
            seen.add(key)
            yield case
