"""What can be audited: how each quantity is solved, and how an answer to it is judged.

All comparisons are exact. A judge returns None for a right answer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from satmdp.reference import MDP, InvalidInput, analyze, evaluate, policy_diameter, solve
from satmdp.reference.errors import quoted
from satmdp.reference.model.rationals import to_decimal
from satmdp.reference.quantities.analysis import SIGMA_KEYS
from satmdp.reference.quantities.optimistic_gain import Table, optimistic_gains, optimistic_policy
from satmdp.reference.results import Extended
from satmdp.reference.solvers.chains import expectation

from . import answers
from .answers import Fault, Malformed

if TYPE_CHECKING:
    from ..questions.case import Case

Judge = Callable[["Case", Any, Fraction], Fault | None]
GAPS = ("gap", "start_state_gap", "min_sigma_gap", "max_sigma_gap")


@dataclass(frozen=True)
class Quantity:
    solve: Callable[["Case"], Any]
    judge: Judge
    inputs: tuple[str, ...] = ()


def chain(mdp: MDP, policy: Sequence[int], rewards: Sequence[Fraction] | None = None) -> MDP:
    """The model with only the policy's action in each state, and optionally other rewards."""
    return MDP(
        [[mdp.transitions[s][a]] for s, a in enumerate(policy)],
        [[rewards[s] if rewards else mdp.rewards[s][a]] for s, a in enumerate(policy)],
    )


def policy_gains(mdp: MDP, table: Table) -> tuple[Fraction, ...]:
    """The gain of a policy that may be randomised."""
    return optimistic_gains(mdp, [[Fraction(0)] * len(shares) for shares in table], table)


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


def _worst(faults: Sequence[Fault | None]) -> Fault | None:
    return max(filter(None, faults), key=lambda fault: fault.error or 0, default=None)


def _judge_number(case: "Case", answer: Any, tolerance: Fraction) -> Fault | None:
    return _compare(answers.number(answer), case.expected, tolerance, "")


def _judge_count(case: "Case", answer: Any, _: Fraction) -> Fault | None:
    return _compare(answers.number(answer), Fraction(case.expected), Fraction(0), "")


def _judge_truth(case: "Case", answer: Any, _: Fraction) -> Fault | None:
    if answer not in (True, False):
        raise Malformed(f"expected True or False, got {answers.show(answer)}")
    return None if answer == case.expected else Fault("value", "the opposite is true")


def _judge_vector(case: "Case", answer: Any, tolerance: Fraction) -> Fault | None:
    values = answers.vector(answer, case.model.num_states)
    return _worst(
        [_compare(x, case.expected[s], tolerance, f" in state {s}") for s, x in enumerate(values)]
    )


def _judge_policy_gain(case: "Case", answer: Any, tolerance: Fraction) -> Fault | None:
    """One number, as code for unichain models returns, is a claim about every state."""
    listed = answer if isinstance(answer, list) else [answer] * case.model.num_states
    return _judge_vector(case, listed, tolerance)


def _judge_policy(case: "Case", answer: Any, tolerance: Fraction) -> Fault | None:
    table = answers.policy_table(answer, case.model)
    if case.radius is None:
        best, attained = solve(case.model).gain, policy_gains(case.model, table)
    else:
        best = optimistic_gains(case.model, case.radius)
        attained = optimistic_gains(case.model, case.radius, table)
    return _worst(
        [
            _compare(gain, best[s], tolerance, f" of gain is lost from state {s}")
            for s, gain in enumerate(attained)
        ]
    )


def _judge_bias(case: "Case", answer: Any, tolerance: Fraction) -> Fault | None:
    """Right if it is near a solution of the equations, or nearly solves them.

    On a slowly mixing model neither implies the other, and sound methods promise only one.
    """
    values = answers.vector(answer, case.model.num_states)
    bias = [value for value in values if isinstance(value, Fraction)]
    if len(bias) < len(values):
        return Fault("value", "infinite", math.inf)
    mdp = case.model if case.policy is None else chain(case.model, case.policy)
    solution = solve(mdp)
    residual = max(
        abs(
            max(r + expectation(row, bias) for row, r in zip(rows, mdp.rewards[s], strict=True))
            - solution.gain[s]
            - bias[s]
        )
        for s, rows in enumerate(mdp.transitions)
    )
    # Two solutions of a policy's equations differ by a d with d = P* d, and P* d is the gain
    # of the rewards d. Of the optimality equation's solutions, only ours and its shifts are known.
    offset = [h - exact for h, exact in zip(bias, solution.bias, strict=True)]
    free = [offset[0]] * len(offset)
    if case.policy is not None:
        free = list(solve(chain(case.model, case.policy, offset)).gain)
    distance = max(abs(d - part) for d, part in zip(offset, free, strict=True))
    if distance <= tolerance * max(Fraction(1), max(solution.bias) - min(solution.bias)):
        return None
    scale = max(Fraction(1), *(abs(r) for rewards in mdp.rewards for r in rewards))
    return _beyond(residual, tolerance * scale, " is left over in the equations")


def _analysed(case: "Case") -> Any:
    found = analyze(case.model, case.sigma, only=[case.quantity], budget=None)
    return getattr(found, case.quantity)


def _optimal_bias(case: "Case") -> tuple[Fraction, ...] | None:
    solution = solve(case.model)
    return solution.bias if len(set(solution.gain)) == 1 else None


def _optimistic_gain(case: "Case") -> Fraction | None:
    gains = optimistic_gains(case.model, case.radius or ())
    return gains[0] if len(set(gains)) == 1 else None


def _optimistic_policy(case: "Case") -> tuple[int, ...]:
    return optimistic_policy(case.model, case.radius or ())


_OPTIMISM = ("radius", "warm_start")
QUANTITIES = {
    "optimal_gain": Quantity(_analysed, _judge_number),
    "optimal_gains": Quantity(_analysed, _judge_vector),
    "optimal_policy": Quantity(_analysed, _judge_policy),
    "optimal_bias": Quantity(_optimal_bias, _judge_bias),
    **dict.fromkeys(
        ("diameter", "worst_case_diameter", "gap", "start_state_gap"),
        Quantity(_analysed, _judge_number),
    ),
    **dict.fromkeys(SIGMA_KEYS, Quantity(_analysed, _judge_number, ("sigma",))),
    "policy_gain": Quantity(
        lambda case: evaluate(case.model, case.policy or ()).gain, _judge_policy_gain, ("policy",)
    ),
    "policy_bias": Quantity(
        lambda case: evaluate(case.model, case.policy or ()).bias, _judge_bias, ("policy",)
    ),
    "policy_diameter": Quantity(
        lambda case: policy_diameter(case.model, case.policy or ()), _judge_number, ("policy",)
    ),
    "optimistic_gain": Quantity(_optimistic_gain, _judge_number, _OPTIMISM),
    "optimistic_policy": Quantity(_optimistic_policy, _judge_policy, _OPTIMISM),
    "communicating": Quantity(_analysed, _judge_truth),
    **dict.fromkeys(("states", "actions"), Quantity(_analysed, _judge_count)),
}


def find_quantity(key: object) -> Quantity:
    if isinstance(key, str) and key in QUANTITIES:
        return QUANTITIES[key]
    raise InvalidInput(f"no quantity {quoted(key)}; choose from {', '.join(QUANTITIES)}")
