"""What every result can do: print readably, show in a notebook, and become JSON."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .blocks import Block, Table, as_html, as_text
from .digits import brief, to_text

_SHOWN_ENTRIES = 16


class Result:
    """A base for dataclasses. By default the fields in the repr are what is shown and written."""

    def __init_subclass__(cls) -> None:
        # In the class itself, it keeps `dataclass` from writing one that fails on long numbers.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def to_json(self) -> dict[str, Any]:
        """The result as JSON data, with rationals as strings."""
        return {name: to_json(value) for name, value in self._fields().items()}

    def _blocks(self) -> Iterable[Block]:
        rows = [[name, summary(value)] for name, value in self._fields().items()]
        yield Table([type(self).__name__, ""], rows)

    def _fields(self: Any) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.repr}

    def _repr_html_(self) -> str | None:
        return as_html(self._blocks())

    def __str__(self) -> str:
        return as_text(self._blocks())

    def __repr__(self) -> str:
        shown = (f"{name}={_in_full(value)}" for name, value in self._fields().items())
        return f"{type(self).__qualname__}({', '.join(shown)})"


def to_json(value: Any) -> Any:
    """Any value as JSON data. What a double cannot hold exactly becomes a string."""
    if isinstance(value, Result):
        return value.to_json()
    if isinstance(value, Mapping):
        return {str(key): to_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(entry) for entry in value]
    if isinstance(value, Fraction) or (isinstance(value, int) and abs(value) > 2**53):
        return to_text(value)
    if isinstance(value, float) and math.isfinite(value):
        return value
    return value if value is None or isinstance(value, int) else str(value)


def summary(value: object) -> str:
    """Any value in one line, with long numbers rounded and long lists cut."""
    if isinstance(value, Mapping):
        return summary([f"{key}: {summary(entry)}" for key, entry in value.items()])
    if isinstance(value, list | tuple):
        more = ["..."] if len(value) > _SHOWN_ENTRIES else []
        return f"[{', '.join([*map(summary, value[:_SHOWN_ENTRIES]), *more])}]"
    return brief(value) if isinstance(value, Fraction) else " ".join(str(value).split())


def _in_full(value: object) -> str:
    if isinstance(value, Fraction):
        return f"Fraction({Decimal(value.numerator)}, {Decimal(value.denominator)})"
    if type(value) is tuple:
        return f"({_in_full(value[0])},)" if len(value) == 1 else f"({_joined(value)})"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {_in_full(entry)}' for key, entry in value.items())}}}"
    return repr(value)


def _joined(values: Iterable[object]) -> str:
    return ", ".join(map(_in_full, values))
