"""What the line-based formats share."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from ..errors import InvalidInput, quoted
from ..model.float_intake import Intake

# Six digits are the fewest that a model checker prints, and sixteen hold a whole double.
_ROUNDED = re.compile(r"[+-]?(?=\d*\.)[0.]*[1-9](?:\.?\d){5,14}(?:[eE][+-]?\d+)?")


def decode(content: bytes) -> str:
    """UTF-8 or UTF-16 text, as for JSON."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InvalidInput(f"byte {error.start} is not UTF-8 text; save it as UTF-8") from None
    if not text.strip():
        raise InvalidInput("the file is empty")
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line without its ending. Unlike str.splitlines, it counts lines as an editor does."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        yield number, line.rstrip("\n")


def split_list(text: str) -> list[str]:
    """The parts between the commas that stand outside brackets."""
    parts, start, depth = [], 0, 0
    for place, character in enumerate(text):
        depth += (character in "[(") - (character in "])")
        if character == "," and not depth:
            parts.append(text[start:place])
            start = place + 1
    if depth:
        raise InvalidInput(f"the brackets of {quoted(text)} do not match")
    return [*parts, text[start:]]


def index(text: str, what: str, below: int | None = None) -> int:
    """A count, or an index from 0."""
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise InvalidInput(f"expected {what}, a whole number, but found {quoted(text)}")
    if below is not None and int(text) >= below:
        raise InvalidInput(f"{what} is {text}, but they run from 0 to {below - 1}")
    return int(text)


def check_count(what: str, declared: int, found: int) -> None:
    """Hold a file to its own header, which is how a file that was cut short shows."""
    if declared != found:
        raise InvalidInput(f"the header declares {declared:,} {what}, but the file has {found:,}")


def action_names(labels: Sequence[Sequence[str | None]]) -> list[list[str]] | None:
    """Names from a model checker's labels, which may be missing or repeat within a state."""
    if all(label in (None, str(a)) for listed in labels for a, label in enumerate(listed)):
        return None
    result = []
    for listed in labels:
        names = [label or str(a) for a, label in enumerate(listed)]
        if len(set(names)) < len(names):
            names = [f"{name}#{a}" for a, name in enumerate(names)]
        result.append(names)
    return result


def note_rounding(numbers: Iterable[str], tool: str, command: str, intake: Intake) -> None:
    """A rounded row can still sum to 1, and then only the length of its numbers shows it."""
    if example := next(filter(_ROUNDED.fullmatch, numbers), None):
        intake.remark(
            f"{tool} rounds the doubles that it exports, so numbers such as {example} may be "
            f"rounded; `{command}` exports exact ones"
        )


def state_labels(labels: Mapping[str, Sequence[int]]) -> dict[str, Sequence[int]]:
    """A model checker's labels but for `init`, which the initial distribution holds."""
    return {label: states for label, states in labels.items() if label != "init"}


def uniform_start(states: Sequence[int], intake: Intake) -> dict[int, Fraction] | None:
    """A model checker has a set of initial states, where we have a distribution."""
    if len(states) > 1:
        intake.remark(f"the {len(states):,} initial states were given equal probabilities")
    return {state: Fraction(1, len(states)) for state in states} or None
