"""Printing. Results go to standard output; progress and notes go to standard error."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import NoReturn

import typer
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from satmdp.reference.display.blocks import Block, as_text, printable
from .status import INCONCLUSIVE

SLOW_SECONDS = 10


def note(text: str) -> None:
    """One line on standard error."""
    print(printable(text), file=sys.stderr)


def stop_inconclusive() -> NoReturn:
    note("note: a budget ended, so some values are enclosures; --budget gives more time")
    raise typer.Exit(INCONCLUSIVE)


def show(blocks: Iterable[Block], name: str | None = None) -> None:
    """Print lines and tables, after the name of what they are about."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
    print(("" if name is None else f"{printable(name)}: ") + as_text(blocks, width))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1))


@contextmanager
def progress(when_slow: Callable[[str], str] | None = None) -> Iterator[Callable[[str], None]]:
    """A function that shows what is being worked on, while standard error is a terminal.

    `when_slow` makes a note of that text. It is printed once, in a log too, if the work drags on.
    """
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as display:
        task = display.add_task("the start")

        def remark() -> None:
            if when_slow:
                note(when_slow(display.tasks[0].description))

        timer = Timer(SLOW_SECONDS, remark)
        if when_slow:
            timer.start()
        try:
            yield lambda text: display.update(task, description=printable(text))
        finally:
            timer.cancel()
