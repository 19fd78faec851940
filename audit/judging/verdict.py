"""The verdict on one answer."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

from .answers import Fault, Malformed

_TWO_DIGITS = Fraction(1, 100)


class Judged(ABC):
    """Something with an exact answer, which is None where it is undefined."""

    quantity: str

    @property
    @abstractmethod
    def expected(self) -> Any: ...

    @abstractmethod
    def _compare(self, answer: Any, tolerance: Fraction) -> Fault | None:
        """`judge`, where there is an exact answer. It may raise Malformed."""

    def judge(self, answer: Any, tolerance: Fraction) -> Fault | None:
        """What is wrong with a plain answer, if anything."""
        if self.expected is None:
            return None if answer is None else Fault("value", f"{self.quantity} is undefined here")
        try:
            return self._compare(answer, tolerance)
        except Malformed as error:
            return error.fault

    def is_close(self, answer: Any) -> bool:
        """Whether the answer is right to two digits."""
        return self.judge(answer, _TWO_DIGITS) is None
