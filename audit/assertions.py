"""Assertions for a test suite. Each raises AssertionError with the evidence in its message."""

import math
from typing import Any

from satmdp.reference import MDP
from satmdp.reference.formats.arrays import Layout

from .judging.answers import Fault, plain
from .judging.diagnosis import KINDS
from .judging.verdict import judge
from .questions.bound_case import AnyCase
from .questions.case import DEFAULT_TOLERANCE, Case
from .questions.scope import Number, read_tolerance
from .report import Report, describe
from .runner import attempt, audit, read_timeout
from .running.implementations import Implementation, worker_for

# pytest leaves these frames out, so that a failure points at the user's own line.
__tracebackhide__ = True


def assert_correct(implementation: Implementation, quantity: str, **options: Any) -> Report:
    """Assert that an audit passes. The options are those of `audit`."""
    report = audit(implementation, quantity, **options)
    if not report.passed:
        raise AssertionError(str(report))
    return report


def assert_value(
    model: MDP,
    quantity: str,
    claimed: object,
    *,
    sigma: object = None,
    policy: object = None,
    radius: object = None,
    tolerance: Number = DEFAULT_TOLERANCE,
) -> None:
    """Assert that `claimed` is the quantity's value on the model, or None if it is undefined."""
    case = Case(quantity, model, sigma=sigma, policy=policy, radius=radius)
    answer = plain(claimed, digits=math.inf)
    _assert_no(judge(case, answer, read_tolerance(tolerance)), case, answer)


def assert_optimal(model: MDP, policy: object, *, tolerance: Number = DEFAULT_TOLERANCE) -> None:
    """Assert that the policy loses at most the tolerance in gain, from every state."""
    assert_value(model, "optimal_policy", policy, tolerance=tolerance)


def assert_case(
    case: AnyCase, implementation: Implementation, layout: Layout, tolerance: Number, timeout: float
) -> None:
    """`Case.check`."""
    with worker_for(implementation, layout) as worker:
        found = attempt(worker, case, read_tolerance(tolerance), read_timeout(timeout))
    if found:
        _assert_no(found.fault, case, found.answer)


def _assert_no(fault: Fault | None, case: AnyCase, answer: Any) -> None:
    if fault:
        lines = [f"{case.quantity} is wrong", *describe(case, answer, fault.message)]
        if case.catches in KINDS:
            lines.append(f"  the case catches {case.catches}: {KINDS[case.catches]}")
        raise AssertionError("\n".join(lines))
