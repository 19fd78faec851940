"""A table with one row for each transition, as people type it and spreadsheets save it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from satmdp.reference.errors import InvalidInput, located, quoted
from satmdp.reference.model.distribution import Distribution, distribution, exact_sum
from satmdp.reference.model.float_intake import Intake
from satmdp.reference.model.mdp import MDP, Names, check_size
from satmdp.reference.model.rationals import parse, readable
from ..text import numbered_lines
from . import csv_matrix
from .cells import Numbers, cells_of_line, clean, guarded, rows_of_cells, unguarded

_COLUMNS = {
    "state": ("state", "s", "from", "fromstate", "currentstate", "source"),
    "action": ("action", "a"),
    "next_state": ("nextstate", "next", "s'", "to", "tostate", "successor", "target"),
    "probability": ("probability", "prob", "p"),
    "reward": ("reward", "r"),
}
_TITLE_LINES = 100
_SPILT = re.compile(r"[+\-\N{MINUS SIGN}]?\d+,(?!0$)\d[\d.]*(?:[eE][+-]?\d+)?%?")
# No leading zeros: 01 and 001 are names.
_PLAIN_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,17})(?:[.,][0-9]{1,30})?(?:[eE][+-][0-9]{1,2})?")

_Row = tuple[int, list[str]]


class _Entry(NamedTuple):
    line: int
    state: str
    action: str
    next_state: str
    probability: str
    reward: str


class _Sheet(NamedTuple):
    entries: list[_Entry]
    delimiter: str
    remarks: list[str]


def from_text(text: str, *, binary_floats: bool = False) -> MDP:
    """The model in a table, where rows of the same transition add up, or in a square matrix."""
    start, delimiter, header = _header(text)
    if missing := [name for name, found in _positions(header).items() if not found]:
        expected = (
            f"expected a header with the columns {', '.join(_COLUMNS)}; "
            f"missing: {', '.join(missing)}"
        )
        if len(missing) == 1:
            raise InvalidInput(expected)
        with located(f"{expected}. Nor is it a square matrix"):
            matrix = csv_matrix.find(text)
        return csv_matrix.chain(matrix, Intake(binary_floats=binary_floats))
    sheet = _sheet(text, start, delimiter, header)
    states = {name for entry in sheet.entries for name in (entry.state, entry.next_state)}
    pairs = {(entry.state, entry.action) for entry in sheet.entries}
    clash = _case_clash((("", name) for name in states), pairs)
    if clash is None:
        return _model(sheet, str, Intake(binary_floats=binary_floats))
    # "Dry" and "dry" are one name or two. Usually only one reading makes a model.
    models, failures = [], []
    for key in (str.casefold, str):
        intake = Intake(binary_floats=binary_floats)
        if key is not str:
            intake.remark(f"names that differ only in letter case were joined: {clash}")
        try:
            models.append(_model(sheet, key, intake))
        except InvalidInput as error:
            failures.append(error)
    if not models:
        raise InvalidInput(f"{failures[0]} (taking {clash} for one name)")
    if not failures:
        raise InvalidInput(f"{clash} could be one name or two; spell them alike, or further apart")
    return models[0]


def _case_clash(*groups: Iterable[tuple[str, str]]) -> str | None:
    for group in groups:
        seen: dict[tuple[str, str], str] = {}
        for scope, name in sorted(group):
            if (other := seen.setdefault((scope, name.casefold()), name)) != name:
                return f"{quoted(other)} and {quoted(name)}"
    return None


def _sheet(text: str, start: int, delimiter: str, header: list[str]) -> _Sheet:
    positions = _positions(header)
    if repeated := [name for name, found in positions.items() if len(found) > 1]:
        raise InvalidInput(f"line {start}: two columns could be `{repeated[0]}`")
    columns = [found[0] for found in positions.values()]
    rows = []
    for line, cells in rows_of_cells(text, start, delimiter):
        cells += [""] * (len(header) - len(cells))
        if cells != header:
            rows.append((line, cells))
            check_size(transitions=len(rows))
    remarks = []
    if ignored := [h for c, h in enumerate(header) if h and c not in columns]:
        remarks.append(f"columns ignored: {', '.join(map(quoted, ignored))}")
    rows = _without_comments(rows, columns, remarks)
    entries = []
    for line, cells in rows:
        if any(cells[len(header) :]) or any(
            delimiter == "," and not header[c] and cells[c].isdigit()
            for c in range(min(columns), len(header))
        ):
            raise InvalidInput(
                f"line {line} has a cell under no heading; put quotes around a decimal comma"
            )
        entry = _Entry(line, *(cells[column] for column in columns))
        if "" in entry:
            raise InvalidInput(
                f"line {line}, which starts with {quoted(next(filter(None, cells)))}, has no "
                f"{entry._fields[entry.index('')]}; every row must be a whole transition"
            )
        entries.append(entry)
    if not entries:
        raise InvalidInput("there is no row under the header, other than comments")
    successors = {entry.next_state for entry in entries}
    for entry in entries:
        if entry.state.startswith("#") and entry.state not in successors:
            raise InvalidInput(
                f"line {entry.line} could be a comment or a state; delete it, or start it with '#"
            )
    if delimiter == ",":
        remarks += _spills(rows, header, columns)
    return _Sheet(entries, delimiter, remarks)


def _without_comments(rows: list[_Row], columns: list[int], remarks: list[str]) -> list[_Row]:
    """A row that starts with # is a comment, unless the other rows show that to be a name."""
    first = min((next(c for c, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    rows = [
        (line, cells)
        for line, cells in rows
        if not cells[first].startswith("#") or sum(map(bool, cells)) >= len(columns)
    ]
    marked = {cells[first] for _, cells in rows if cells[first].startswith("#")}
    tight = {cell for cell in marked if re.match(r"#[^\s#]", cell)}
    state, _, successor, *_ = columns
    if first == state:
        # The caller refuses #7 where nothing leads to it: it could be the initial state.
        names = tight | {cells[successor] for _, cells in rows}
    elif first == successor:
        names = {cells[state] for _, cells in rows}
    else:
        # Rows or actions may be numbered #1, #2 and so on.
        names = tight if all(cells[first] in marked for _, cells in rows) else set()
    comments = marked - names
    if lines := [line for line, cells in rows if cells[first] in comments]:
        remarks.append(f"rows skipped as comments: {len(lines):,}; the first is line {lines[0]}")
    rows = [(line, cells) for line, cells in rows if cells[first] not in comments]
    # Moving columns in a spreadsheet takes the mark away from the start of its row.
    for line, cells in rows:
        if any(cell.startswith("# ") and c not in columns for c, cell in enumerate(cells)):
            remarks.append(f"line {line} was read: # makes a comment only at the start of a row")
            break
    return rows


def _spills(rows: list[_Row], header: list[str], columns: list[int]) -> list[str]:
    """A remark on the first number whose comma may have pushed its end into an ignored column."""
    exposed = [c for c in columns[-2:] if c + 1 < len(header) and c + 1 not in columns]
    for line, cells in rows:
        for c in exposed:
            if _SPILT.fullmatch(joined := f"{cells[c]},{cells[c + 1]}"):
                return [
                    f"line {line}: {quoted(joined)} was read as two cells, the second in the "
                    f"ignored column {quoted(header[c + 1])}; if it is one number, its comma "
                    "needs quotes around it"
                ]
    return []


def _header(text: str) -> tuple[int, str, list[str]]:
    """The first line that names every column, or else the one that names most."""
    best: tuple[int, str, list[str]] = (0, ",", [])
    most = 0
    for number, line in islice(numbered_lines(text), _TITLE_LINES):
        for delimiter in ",;\t|":
            cells = cells_of_line(line, delimiter)
            if (named := sum(map(bool, _positions(cells).values()))) > most:
                best, most = (number, delimiter, cells), named
            if most == len(_COLUMNS):
                return best
    return best


def _positions(header: list[str]) -> dict[str, list[int]]:
    words = [re.sub(r"[\s_.#-]", "", cell).casefold() for cell in header]
    # A column with the proper name wins over one with another spelling.
    return {
        name: [c for c, word in enumerate(words) if word == spellings[0]]
        or [c for c, word in enumerate(words) if word in spellings]
        for name, spellings in _COLUMNS.items()
    }


def _model(sheet: _Sheet, key: Callable[[str], str], intake: Intake) -> MDP:
    entries = sheet.entries
    for remark in sheet.remarks:
        intake.remark(remark)
    states, names = _number([e.state for e in entries] + [e.next_state for e in entries], key)
    check_size(states=len(names))
    by_state: list[list[_Entry]] = [[] for _ in names]
    for entry in entries:
        by_state[states[entry.state]].append(entry)
    for entry in entries:
        if not by_state[states[entry.next_state]]:
            raise InvalidInput(
                f"line {entry.line}: state {quoted(entry.next_state)} has no row of its own; "
                "if it is terminal, add one that stays there or restarts"
            )
    # A slip in the name of a state makes a new one, which nothing else would show.
    entered = {states[entry.next_state] for entry in entries}
    if strays := [listed[0] for s, listed in enumerate(by_state) if s not in entered]:
        intake.remark(
            f"states that no row leads to: {len(strays):,}; "
            f"the first is {quoted(strays[0].state)} on line {strays[0].line}"
        )
    numbers = Numbers(
        (e.probability for e in entries), (e.reward for e in entries), sheet.delimiter, intake
    )
    transitions, rewards, action_names = [], [], []
    for listed in by_state:
        actions, labels = _number([entry.action for entry in listed], key)
        check_size(actions=len(labels))
        by_action: list[list[_Entry]] = [[] for _ in labels]
        for entry in listed:
            by_action[actions[entry.action]].append(entry)
        outcomes = [_outcome(group, states, names, numbers, intake) for group in by_action]
        transitions.append([row for row, _ in outcomes])
        rewards.append([mean for _, mean in outcomes])
        action_names.append(labels)
    return MDP(
        transitions,
        rewards,
        state_names=None if _are_indices(names) else names,
        action_names=None if all(map(_are_indices, action_names)) else action_names,
        notes=intake.notes(),
    )


def _number(cells: list[str], key: Callable[[str], str]) -> tuple[dict[str, int], Names]:
    """Each cell's index, and the names: whole numbers ascend, and other names keep their order."""
    distinct = list(dict.fromkeys(cells))
    values = {c: parse(c.replace(",", ".")) for c in distinct if _PLAIN_NUMBER.fullmatch(c)}
    if len(values) == len(distinct) and all(value.denominator == 1 for value in values.values()):
        rank = {value: place for place, value in enumerate(sorted(set(values.values())))}
        return {cell: rank[value] for cell, value in values.items()}, tuple(map(str, rank))
    first: dict[str, tuple[int, str]] = {}
    indices = {}
    for cell in distinct:
        name = unguarded(cell)
        indices[cell] = first.setdefault(key(name), (len(first), name))[0]
    return indices, tuple(name for _, name in first.values())


def _are_indices(names: Sequence[str]) -> bool:
    return all(name == str(place) for place, name in enumerate(names))


def _outcome(
    entries: list[_Entry], states: dict[str, int], names: Names, numbers: Numbers, intake: Intake
) -> tuple[Distribution, Fraction]:
    written, paid = {}, {}
    for entry in entries:
        with located(f"line {entry.line}, probability"):
            written[entry] = numbers.read(entry.probability, probability=True)
            if parse(written[entry]) < 0:
                raise InvalidInput(f"{quoted(entry.probability)} is negative")
        with located(f"line {entry.line}, reward"):
            paid[entry] = intake.number(numbers.read(entry.reward, probability=False))
    first = entries[0]
    with located(f"line {first.line}, state {quoted(first.state)}, action {quoted(first.action)}"):
        probabilities = intake.row(written)
        terms = defaultdict(list)
        for entry, p in probabilities.items():
            terms[states[entry.next_state]].append(p)
        row = distribution({s: exact_sum(listed) for s, listed in terms.items()}, names)
        return row, exact_sum(p * paid[entry] for entry, p in probabilities.items())


def to_file_text(mdp: MDP, delimiter: str) -> tuple[str, list[str]]:
    """The model's file, and what the format could not hold."""
    lost = [] if mdp.initial.successors == (0,) else ["the initial distribution"]
    if mdp.labels:
        lost.append("the labels of states")
    states, actions = mdp.state_names, mdp.action_names
    if states and not _survive(states):
        states = None
        lost.append("these names of states, which a spreadsheet would alter or confuse")
    if actions and not all(map(_survive, set(actions))):
        actions = None
        lost.append("these names of actions, which a spreadsheet would alter or confuse")
    state_cells = _name_cells(states, mdp.num_states)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for s, rows in enumerate(mdp.transitions):
        action_cells = _name_cells(actions[s] if actions else None, len(rows))
        for a, row in enumerate(rows):
            reward = readable(mdp.rewards[s][a])
            for j, p in row.items():
                cells = [state_cells[s], action_cells[a], state_cells[j], readable(p), reward]
                if max(map(len, cells)) > csv.field_size_limit():
                    raise InvalidInput("a number or a name is too long for a cell; write JSON")
                writer.writerow(cells)
    text = output.getvalue()
    # Without a byte-order mark, Excel takes UTF-8 for a local encoding.
    return (text if text.isascii() else f"\ufeff{text}"), lost


def _survive(names: Names) -> bool:
    return (
        all(name and name.isprintable() for name in names)
        and clean(list(names)) == list(names)
        and len({name.casefold() for name in names}) == len(names)
    )


def _name_cells(names: Names | None, count: int) -> list[str]:
    if names is None:
        return list(map(str, range(count)))
    reordered = _number(list(names), str)[1] != names
    return [guarded(name, digits=reordered) for name in names]
