"""A repr for results, whose numbers can pass Python's limit on printing integers."""

from collections.abc import Mapping
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

_Result = TypeVar("_Result", bound=type)


def any_digits(result: _Result) -> _Result:
    """Give a dataclass its usual repr, however long its fractions are."""

    def text(self: Any) -> str:
        shown = (f"{f.name}={_shown(getattr(self, f.name))}" for f in fields(self) if f.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"

    result.__repr__ = text  # type: ignore[method-assign, assignment]
    return result


def _shown(value: object) -> str:
    if isinstance(value, Fraction):
        return f"Fraction({Decimal(value.numerator)}, {Decimal(value.denominator)})"
    if type(value) is tuple:
        return f"({', '.join(map(_shown, value))}{',' * (len(value) == 1)})"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {_shown(entry)}' for key, entry in value.items())}}}"
    return repr(value)
