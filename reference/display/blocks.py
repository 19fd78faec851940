"""Lines and tables, for a terminal or a notebook. All that they hold is text, never markup."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

MAX_ROWS = 64


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = str | Table


def cut_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table of as many rows as a reader wants to see."""
    shown = list(islice(rows, MAX_ROWS + 1))
    if len(shown) > MAX_ROWS:
        shown[-1] = ["..."] * len(headers)
    return Table(headers, shown)


def wrapped(text: str, indent: str = "") -> list[str]:
    """A paragraph as lines."""
    return textwrap.wrap(text, 100, initial_indent=indent, subsequent_indent=indent)


def printable(text: str) -> str:
    """The text with control characters escaped, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def as_text(blocks: Iterable[Block], width: int = 120) -> str:
    """Cells are wrapped to the width, and never cut."""
    return "\n".join(printable(b) if isinstance(b, str) else _aligned(b, width) for b in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    def tagged(tag: str, texts: Iterable[str], style: str = "text-align: left") -> str:
        return "".join(f'<{tag} style="{style}">{html.escape(printable(t))}</{tag}>' for t in texts)

    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(tagged("pre", [block or " "], "margin: 0"))
        else:
            rows = [tagged("th", block.headers), *(tagged("td", row) for row in block.rows)]
            parts.append(f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>")
    # A notebook would otherwise typeset what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _aligned(table: Table, width: int) -> str:
    from rich import console, text
    from rich.table import Table as RichTable

    grid = RichTable(box=None, pad_edge=False)
    for header in table.headers:
        grid.add_column(text.Text(printable(header)), overflow="fold")
    for row in table.rows:
        grid.add_row(*(text.Text(printable(cell)) for cell in row))
    screen = console.Console(width=width, color_system=None, force_jupyter=False)
    with screen.capture() as capture:
        screen.print(grid)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
