"""Printing. Results go to standard output; progress and notes go to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import NoReturn

import typer
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from satmdp.reference.model.rationals import to_decimal, to_text
from satmdp.reference.results import Enclosure, Extended

from .status import INCONCLUSIVE

_SHORT_FRACTION = 10**12


def printable(text: str) -> str:
    """The text with control characters escaped, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def note(text: str) -> None:
    """One line on standard error."""
    print(printable(text), file=sys.stderr)


def stop_inconclusive() -> NoReturn:
    note("note: a budget ended, so some values are enclosures; --budget gives more time")
    raise typer.Exit(INCONCLUSIVE)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A plain table. Cells are text, never markup, and are wrapped, never cut."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(Text(header), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 120)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def decimal(value: Extended | Enclosure | int) -> str:
    """Six digits. The ends of an enclosure are rounded outward."""
    if isinstance(value, Enclosure):
        lower = to_decimal(value.lower, rounding=ROUND_FLOOR)
        return f"[{lower}, {to_decimal(value.upper, rounding=ROUND_CEILING)}]"
    return to_decimal(value)


def short_fraction(value: Extended | int) -> str:
    """The exact value where it is short enough to read, and otherwise nothing."""
    if isinstance(value, float) or max(abs(value.numerator), value.denominator) < _SHORT_FRACTION:
        return to_text(value)
    return ""


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that shows what is being worked on, while standard error is a terminal."""
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as display:
        task = display.add_task("")
        yield lambda text: display.update(task, description=printable(text))
