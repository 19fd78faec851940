"""The verdict on an answer, by the shape of the quantity. All comparisons are exact."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from satmdp.reference import MDP, solve
from satmdp.reference.display.digits import to_decimal
from satmdp.reference.model.policies import chain_of
from satmdp.reference.quantities.quantity import Quantity, Shape
from satmdp.reference.results import Extended
from satmdp.reference.solvers.chains import expectation
from satmdp.reference.solvers.workbench import Workbench
from . import answers
from .answers import Fault, Malformed


class Solved(NamedTuple):
    """A quantity of a model at exact inputs, and its value."""

    quantity: Quantity
    model: MDP
    inputs: Mapping[str, Any]
    expected: Any


def _number(solved: Solved, answer: Any, tolerance: Fraction) -> Fault | None:
    return _compare(answers.number(answer), solved.expected, tolerance, "")


def _count(solved: Solved, answer: Any, _: Fraction) -> Fault | None:
    return _compare(answers.number(answer), Fraction(solved.expected), Fraction(0), "")


def _truth(solved: Solved, answer: Any, _: Fraction) -> Fault | None:
    if answer not in (True, False):
        raise Malformed(f"expected True or False, got {answers.show(answer)}")
    return None if answer == solved.expected else Fault("value", "the opposite is true")


def _per_state(solved: Solved, answer: Any, tolerance: Fraction) -> Fault | None:
    states = solved.model.num_states
    if solved.quantity.often_constant and not isinstance(answer, list):
        answer = [answer] * states
    return _each(answers.vector(answer, states), solved.expected, tolerance, "in state")


def _policy(solved: Solved, answer: Any, tolerance: Fraction) -> Fault | None:
    """Right if it is worth as much as the exact policy."""
    quantity, mdp, inputs, expected = solved
    assert quantity.worth
    attained, best = (
        quantity.worth(Workbench(mdp), answers.policy_table(policy, mdp), **inputs)
        for policy in (answer, list(expected))
    )
    return _each(attained, best, tolerance, "of gain is lost from state")


def _bias(solved: Solved, answer: Any, tolerance: Fraction) -> Fault | None:
    """Right if it is near a solution of the equations, or nearly solves them.

    On a slowly mixing model neither implies the other, and sound methods promise only one.
    """
    values = answers.vector(answer, solved.model.num_states)
    bias = [value for value in values if isinstance(value, Fraction)]
    if len(bias) < len(values):
        return Fault("value", "infinite", math.inf)
    policy = solved.inputs.get("policy")
    mdp = solved.model if policy is None else chain_of(solved.model, policy)
    bench, sign = Workbench(mdp), -1 if solved.inputs.get("minimize") else 1
    solution, bias = (bench if sign > 0 else bench.negated).solution, [sign * h for h in bias]
    gain = solution.gain
    residual = max(
        abs(
            max(
                sign * r + expectation(row, bias)
                for row, r in zip(rows, mdp.rewards[s], strict=True)
                if expectation(row, gain) == gain[s]
            )
            - gain[s]
            - bias[s]
        )
        for s, rows in enumerate(mdp.transitions)
    )
    # Two solutions of a policy's equations differ by a d with d = P* d, and P* d is the gain
    # of the rewards d. Of the optimality equation's solutions, we know two and their shifts.
    for known in {solution.bias, tuple(sign * h for h in solved.expected)}:
        offset = [h - exact for h, exact in zip(bias, known, strict=True)]
        free = [offset[0]] * len(offset)
        if policy is not None:
            free = list(solve(MDP(mdp.transitions, [[d] for d in offset])).gain)
        distance = max(abs(d - part) for d, part in zip(offset, free, strict=True))
        if distance <= tolerance * max(Fraction(1), max(known) - min(known)):
            return None
    scale = max(Fraction(1), *(abs(r) for rewards in mdp.rewards for r in rewards))
    return _beyond(residual, tolerance * scale, " is left over in the equations")


# Each gives None for a right answer, and may raise Malformed.
JUDGES: dict[Shape, Callable[[Solved, Any, Fraction], Fault | None]] = {
    Shape.NUMBER: _number,
    Shape.COUNT: _count,
    Shape.TRUTH: _truth,
    Shape.PER_STATE: _per_state,
    Shape.BIAS: _bias,
    Shape.POLICY: _policy,
}


def _each(
    values: Sequence[Extended], expected: Sequence[Extended], tolerance: Fraction, where: str
) -> Fault | None:
    """The worst fault among the entries."""
    faults = (_compare(x, expected[i], tolerance, f" {where} {i}") for i, x in enumerate(values))
    return max(filter(None, faults), key=lambda fault: fault.error or 0, default=None)


def _compare(actual: Extended, expected: Extended, tolerance: Fraction, where: str) -> Fault | None:
    if actual == expected:
        return None
    if isinstance(actual, float) or isinstance(expected, float):
        return Fault("value", f"infinite{where}", math.inf)
    error = abs(actual - expected)
    return _beyond(error, tolerance * max(Fraction(1), abs(expected)), where)


def _beyond(error: Fraction, allowed: Fraction, what: str) -> Fault | None:
    if error <= allowed:
        return None
    return Fault("value", f"{to_decimal(error)}{what}; {to_decimal(allowed)} is allowed", error)
