"""The verdict on one answer."""

from fractions import Fraction
from typing import Any

from ..questions.bound_case import AnyCase, BoundCase, judge_formula
from .answers import Fault, Malformed
from .by_shape import find_quantity


def judge(case: AnyCase, answer: Any, tolerance: Fraction) -> Fault | None:
    """What is wrong with a plain answer, if anything."""
    if case.expected is None:
        return None if answer is None else Fault("value", f"{case.quantity} is undefined here")
    try:
        if isinstance(case, BoundCase):
            return judge_formula(case.expected, answer, tolerance)
        return find_quantity(case.quantity).judge(case, answer, tolerance)
    except Malformed as error:
        return error.fault
