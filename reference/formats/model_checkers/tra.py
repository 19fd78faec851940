"""PRISM's and Storm's explicit files: a .tra, and beside it rewards and labels."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from satmdp.reference.errors import InvalidInput, located, quoted
from satmdp.reference.limits import MAX_STATES
from satmdp.reference.model.distribution import exact_sum
from satmdp.reference.model.float_intake import Intake, Numeral
from satmdp.reference.model.mdp import MDP, check_size
from ..files import read_bytes, unpacked_name
from ..text import (
    action_names,
    check_count,
    decode,
    index,
    note_rounding,
    numbered_lines,
    state_labels,
    uniform_start,
)

_STATE_REWARDS = (".srew", ".rews", ".state.rew")
_TRANSITION_REWARDS = (".trew", ".rewt", ".trans.rew")
_TAG = re.compile(
    rf"(\d*|\..+?)(?:{'|'.join(map(re.escape, _STATE_REWARDS + _TRANSITION_REWARDS))})"
)
_KIND = re.compile(r"^[ \t]*# Transitions \((\w+)\)", re.MULTILINE)
_STRUCTURE = re.compile(r'# Reward structure:? "?([^"\s]+)')

Line = tuple[int, list[str]]


@dataclass
class _Choice:
    line: int
    label: str | None
    # By successor and label: a chain can reach one successor under several labels.
    written: dict[tuple[int, str | None], Numeral] = field(default_factory=dict)
    parts: dict[int, list[Fraction]] = field(default_factory=dict)
    reward: Fraction = Fraction()


@dataclass
class _Table:
    """A .tra file. The lines of a chain have no column for the choice."""

    is_chain: bool
    from_storm: bool
    states: list[dict[int, _Choice]]


def from_files(path: Path, rewards: Sequence[str], intake: Intake) -> MDP:
    """The model in a .tra file. `rewards` names files, or reward structures, to add up."""
    table = _transitions(decode(read_bytes(path)))
    for choices in table.states:
        for choice in choices.values():
            with located(f"the choice at line {choice.line}"):
                for (successor, _), p in intake.row(choice.written).items():
                    if p < 0:
                        raise InvalidInput(f"the probability of state {successor} is negative")
                    choice.parts.setdefault(successor, []).append(p)
    numbers = [p for choices in table.states for c in choices.values() for p in c.written.values()]
    deadlocks = [s for s, choices in enumerate(table.states) if not choices]
    for s in deadlocks:
        table.states[s][0] = _Choice(0, None, parts={s: [Fraction(1)]})
    if deadlocks:
        intake.remark(f"states without a choice, which now stay where they are: {len(deadlocks):,}")
    for file in _reward_files(path, rewards, intake):
        with located(str(file)):
            numbers += _add_rewards(table, file, intake)
    if not table.from_storm:
        note_rounding(numbers, "PRISM", "prism -exact -exportmodel m.all", intake)
    labels: dict[str, list[int]] = {}
    beside = (path.with_name(f"{_stem(path)}.lab{packing}") for packing in ("", ".gz", ".xz"))
    if label_file := next(filter(Path.is_file, beside), None):
        with located(str(label_file)):
            labels = _labels(decode(read_bytes(label_file)), len(table.states))
    states = [[choices[key] for key in sorted(choices)] for choices in table.states]
    return MDP(
        [[{s: sum(ps) for s, ps in c.parts.items()} for c in choices] for choices in states],
        [[choice.reward for choice in choices] for choices in states],
        action_names=action_names([[choice.label for choice in choices] for choices in states]),
        initial=uniform_start(labels.get("init", []), intake),
        labels=state_labels(labels),
        notes=intake.notes(),
    )


def _stem(path: Path) -> str:
    return Path(unpacked_name(path)).stem


def _lines(text: str) -> Iterator[Line]:
    for number, line in numbered_lines(text):
        if (fields := line.split()) and not fields[0].startswith("#"):
            yield number, fields


def _transitions(text: str) -> _Table:
    lines = _lines(text)
    number, header = next(lines, (1, []))
    kind = _KIND.search(text)
    from_storm = [word.lower() for word in header] in (["mdp"], ["dtmc"])
    if (kind and kind[1].upper() not in ("MDP", "DTMC")) or not (
        from_storm or (len(header) in (2, 3) and header[0].isdigit())
    ):
        raise InvalidInput(
            f"line {number}: only an MDP or a DTMC can be read; its file starts with "
            "`STATES CHOICES TRANSITIONS`, `STATES TRANSITIONS`, `mdp` or `dtmc`, "
            f"but this one with {quoted(kind[0].strip() if kind else ' '.join(header))}"
        )
    with located(f"line {number}"):
        counts = [] if from_storm else [index(word, "a count") for word in header]
        check_size(states=counts[0] if counts else 1, transitions=counts[-1] if counts else 0)
    table = _Table(header[0].lower() == "dtmc" or len(counts) == 2, from_storm, [])
    table.states += ({} for _ in range(counts[0] if counts else 0))
    for number, fields in lines:
        with located(f"line {number}"):
            _add_transitions(table, number, fields, counts[0] if counts else MAX_STATES)
    if counts:
        choices = [choice for state in table.states for choice in state.values()]
        check_count("transitions", counts[-1], sum(len(choice.written) for choice in choices))
        if not table.is_chain:
            check_count("choices", counts[1], len(choices))
    check_size(states=len(table.states))
    return table


def _add_transitions(table: _Table, number: int, fields: list[str], limit: int) -> None:
    state = index(fields[0], "a state", limit)
    if in_rows := len(fields) > 1 and ":" in fields[1]:
        entries, label = _row_form(fields)
    else:
        width = 3 if table.is_chain else 4
        if len(fields) not in (width, width + 1):
            raise InvalidInput(f"expected `{_columns(table)} PROBABILITY`, and perhaps a label")
        label = fields[width] if len(fields) > width else None
        entries = [(fields[width - 1], fields[width - 2])]
    successors = [index(successor, "a successor", limit) for _, successor in entries]
    table.states += ({} for _ in range(len(table.states), max(state, *successors) + 1))
    choices = table.states[state]
    if table.is_chain:
        choice = choices.setdefault(0, _Choice(number, None))
    else:
        key = len(choices) if in_rows else index(fields[1], "a choice")
        choice = choices.setdefault(key, _Choice(number, label))
    check_size(actions=len(choices))
    for successor, (probability, _) in zip(successors, entries, strict=True):
        way = (successor, label if table.is_chain else None)
        if way in choice.written:
            raise InvalidInput(f"the transition from {state} to {successor} is listed twice")
        choice.written[way] = Numeral(probability)


def _row_form(fields: list[str]) -> tuple[list[tuple[str, str]], str | None]:
    """The entries and the label of PRISM's STATE VALUE:SUCCESSOR VALUE:SUCCESSOR ... LABEL."""
    entries = fields[1:]
    label = entries.pop() if entries and ":" not in entries[-1] else None
    return [entry.partition(":")[::2] for entry in entries], label


def _columns(table: _Table) -> str:
    return "STATE SUCCESSOR" if table.is_chain else "STATE CHOICE SUCCESSOR"


def _nearby_rewards(path: Path) -> dict[Path, str]:
    """The model's reward files, each with what stands between the stem and the ending."""
    files = sorted(path.parent.glob("*.*"))
    stem = _stem(path)
    # net1.srew could be the first structure of net.tra, but not where there is a net1.tra.
    rivals = [
        other
        for file in files
        if unpacked_name(file).lower().endswith(".tra")
        and (other := _stem(file)).startswith(stem)
        and other != stem
    ]
    return {
        file: tag
        for file in files
        if (tag := _tag(file, stem)) is not None and all(_tag(file, r) is None for r in rivals)
    }


def _tag(file: Path, stem: str) -> str | None:
    # Both tools put a structure's number or name between the stem and the ending.
    name = unpacked_name(file.name)
    match = _TAG.fullmatch(name, len(stem)) if name.startswith(stem) else None
    return match[1].lstrip(".") if match else None


def _check_kinds(files: list[Path]) -> None:
    for kind in (_STATE_REWARDS, _TRANSITION_REWARDS):
        if len(alike := [file for file in files if unpacked_name(file).endswith(kind)]) > 1:
            raise InvalidInput(
                "two files hold the same kind of reward; name files with --rewards: "
                + ", ".join(quoted(file.name) for file in alike)
            )


def _reward_files(path: Path, chosen: Sequence[str], intake: Intake) -> list[Path]:
    nearby = _nearby_rewards(path)
    listing = ", ".join(quoted(file.name) for file in nearby) or "none"
    if not chosen:
        files = [file for file, tag in nearby.items() if not tag]
        _check_kinds(files)
        if not files:
            hint = f"; --rewards can name {listing}" if nearby else ""
            intake.remark(f"no reward file has the same stem, so every reward is 0{hint}")
        return files
    files = []
    for name in chosen:
        if os.path.exists(name) and not os.path.isdir(name):
            files.append(Path(name))
        elif named := [f for f, tag in nearby.items() if name in (f.name, tag, _structure(f))]:
            _check_kinds(named)
            files += named
            if len(named) > 1:
                # Storm's own examples hold the same reward in both forms.
                added = " and ".join(quoted(file.name) for file in named)
                intake.remark(f"the rewards {quoted(name)} are the sum of {added}")
        elif os.path.isfile(path.parent / name):
            files.append(path.parent / name)
        else:
            raise InvalidInput(
                f"{quoted(name)} is neither a file nor a reward structure; "
                f"the reward files beside the model are {listing}"
            )
    if len({os.path.realpath(file) for file in files}) < len(files):
        raise InvalidInput("a reward file is named twice")
    return files


def _structure(file: Path) -> str | None:
    with located(str(file)):
        content = read_bytes(file)
        match = _STRUCTURE.search(decode(content)) if content.strip() else None
    return match[1] if match else None


def _reward_lines(table: _Table, file: Path, intake: Intake) -> list[Line]:
    """A line for each reward in the file."""
    content = read_bytes(file)
    # Storm's files have no header, so one without a reward is empty.
    lines = list(_lines(decode(content))) if content.strip() else []
    first = lines[0][1] if lines else [""]
    # No state has the index S, so a line that starts with it can only be PRISM's header.
    if first[0] == str(len(table.states)):
        del lines[0]
        if lines and all(len(fields) == 1 or ":" in "".join(fields[1:2]) for _, fields in lines):
            lines = _from_rows(table, lines)
        check_count("rewards", index(first[-1], "a count"), len(lines))
    elif not table.from_storm and not unpacked_name(file).endswith(".rew"):
        raise InvalidInput(f"expected a header that starts with {len(table.states)}, the states")
    elif first[0].lower() in ("mdp", "dtmc"):
        del lines[0]
    elif not lines:
        intake.remark(f"{quoted(file.name)} lists no reward")
    return lines


def _from_rows(table: _Table, rows: list[Line]) -> list[Line]:
    """Row form has a line for every choice, in order, even where nothing is paid."""
    lines: list[Line] = []
    seen: Counter[int] = Counter()
    for number, fields in rows:
        with located(f"line {number}"):
            state = index(fields[0], "a state", len(table.states))
        place = fields[:1] if table.is_chain else [fields[0], str(seen[state])]
        seen[state] += 1
        lines += [(number, [*place, successor, paid]) for paid, successor in _row_form(fields)[0]]
    for state, count in seen.items():
        if not table.is_chain and count != len(table.states[state]):
            raise InvalidInput(
                f"state {state} has {len(table.states[state]):,} choices but {count:,} lines; "
                "in row form, each choice needs a line"
            )
    return lines


def _add_rewards(table: _Table, file: Path, intake: Intake) -> list[Numeral]:
    """Add the file's rewards to the choices, and return them as written."""
    lines = _reward_lines(table, file, intake)
    paid: dict[tuple[int, ...], list[Fraction]] = defaultdict(list)
    for number, fields in lines:
        with located(f"line {number}"):
            if len(fields) not in (2, 4 - table.is_chain) or len(fields) != len(lines[0][1]):
                raise InvalidInput(
                    f"expected `STATE REWARD` on every line, or `{_columns(table)} REWARD`"
                )
            state = index(fields[0], "a state", len(table.states))
            place = (state, *(index(word, "an index") for word in fields[1:-1]))
            if len(place) == 2:
                place = (state, 0, place[1])
            ways = 1
            if len(place) == 3:
                choice = table.states[state].get(place[1])
                if choice is None or place[2] not in choice.parts:
                    raise InvalidInput("the model has no such transition")
                ways = len(choice.parts[place[2]])
            if len(paid[place]) == ways:
                raise InvalidInput("this reward is listed twice")
            paid[place].append(intake.number(Numeral(fields[-1])))
    for s, choices in enumerate(table.states):
        for key, choice in choices.items():
            terms = list(paid.get((s,), []))
            for j, parts in choice.parts.items():
                rewards = paid.get((s, key, j), [])
                # Rewards of 0 are left out, so nothing shows which label a lone one belongs to.
                if 0 < len(rewards) < len(parts):
                    raise InvalidInput(
                        f"state {s} reaches {j} under {len(parts)} labels, but not each has a "
                        "reward; list one for each, in the order of the .tra file"
                    )
                terms += (p * reward for p, reward in zip(parts, rewards, strict=False))
            choice.reward += exact_sum(terms)
    return [Numeral(fields[-1]) for _, fields in lines]


def _labels(text: str, count: int) -> dict[str, list[int]]:
    """PRISM declares 0="init" and lists `STATE: 0`. Storm declares init and lists `STATE init`."""
    lines = _lines(text)
    if declaration := re.search(r"#DECLARATION(.*?)#END", text, re.DOTALL):
        names = {name: name for name in declaration[1].split()}
        last = sum(1 for _ in numbered_lines(text[: declaration.end()]))
        lines = (line for line in lines if line[0] > last)
    else:
        number, declared = next(lines, (1, []))
        if not all("=" in word for word in declared):
            raise InvalidInput(f'line {number}: expected labels such as 0="init", or #DECLARATION')
        names = {word.partition("=")[0]: word.partition("=")[2].strip('"') for word in declared}
    labels: dict[str, set[int]] = {name: set() for name in names.values()}
    for number, fields in lines:
        state, *marks = " ".join(fields).replace(":", " ").split() or [""]
        with located(f"line {number}"):
            for mark in marks:
                if mark not in names and not declaration:
                    raise InvalidInput(f"the label {quoted(mark)} is not declared")
                labels.setdefault(names.get(mark, mark), set()).add(index(state, "a state", count))
    return {name: sorted(states) for name, states in labels.items()}
