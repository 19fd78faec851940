"""Storm's direct encoding, DRN. A step pays its state's reward and its action's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from satmdp.reference.errors import InvalidInput, located, quoted
from satmdp.reference.model.float_intake import Intake, Numeral
from satmdp.reference.model.mdp import MDP, check_size
from satmdp.reference.model.rationals import readable
from ..text import (
    action_names,
    check_count,
    index,
    note_rounding,
    numbered_lines,
    state_labels,
    uniform_start,
)

_ONE_LINE = ("@parameters", "@reward_models", "@nr_states", "@nr_choices")
_SECTIONS = ("@type", "@value_type", "@placeholders", *_ONE_LINE)
_ENTRY = re.compile(r"(state|action)\s+(\S+)\s*(?:\[([^\]]*)\])?(.*)")
_LABEL = re.compile(r'"[^"]*"|[^\s"]+')
_NO_LABEL = "__NOLABEL__"


@dataclass
class _Action:
    line: int
    label: str | None
    rewards: list[str]
    row: dict[int, str] = field(default_factory=dict)


@dataclass
class _State:
    line: int
    labels: list[str]
    rewards: list[str]
    actions: list[_Action] = field(default_factory=list)


def from_text(text: str, rewards: Sequence[str], intake: Intake) -> MDP:
    """The MDP or DTMC in a DRN file. `rewards` names the reward models to add up."""
    lines = (
        (number, line)
        for number, line in numbered_lines(text)
        if line.strip() and not line.lstrip().startswith("//")
    )
    header = _header(lines)
    count = _declared(header, "@nr_states")
    check_size(states=count)
    states = _states(lines, count)
    check_count("states", count, len(states))
    if "@nr_choices" in header:
        found = sum(len(state.actions) for state in states)
        check_count("choices", _declared(header, "@nr_choices"), found)
    columns = _reward_columns(header, states, rewards, intake)

    pairs = (line.partition(":") for line in header.get("@placeholders", []))
    placeholders = {name.strip(): value.strip() for name, _, value in pairs}
    # In a rational file no decimal is a printed float.
    kind = str if _value(header, "@value_type") == "rational" else Numeral

    used: dict[str, None] = {}

    def number(written: str) -> str:
        value = placeholders.get(written, written)
        used[value] = None
        return kind(value)

    def paid(entry: _State | _Action) -> Fraction:
        with located(f"line {entry.line}"):
            listed = [entry.rewards[c] for c in columns] if entry.rewards else []
            return sum((intake.number(number(reward)) for reward in listed), Fraction())

    def row(action: _Action) -> dict[int, Fraction]:
        with located(f"the action at line {action.line}"):
            return intake.row({s: number(p) for s, p in action.row.items()})

    rows = [[row(action) for action in state.actions] for state in states]
    means = [[paid(state) + paid(action) for action in state.actions] for state in states]
    if kind is Numeral:
        note_rounding(used, "Storm", "storm --exact --exportbuild m.drn", intake)
    labels: dict[str, list[int]] = {}
    for s, state in enumerate(states):
        for label in dict.fromkeys(state.labels):
            labels.setdefault(label, []).append(s)
    return MDP(
        rows,
        means,
        action_names=action_names([[a.label for a in state.actions] for state in states]),
        initial=uniform_start(labels.get("init", []), intake),
        labels=state_labels(labels),
        notes=intake.notes(),
    )


def _header(lines: Iterator[tuple[int, str]]) -> dict[str, list[str]]:
    header: dict[str, list[str]] = {}
    section = ""
    for number, line in lines:
        name, _, value = (part.strip() for part in line.partition(":"))
        if name == "@model":
            break
        if name in _SECTIONS and name not in header:
            section, header[name] = name, [value] if value else []
        elif not name.startswith("@") and (
            section == "@placeholders" or (section in _ONE_LINE and not header[section])
        ):
            header[section].append(line)
        else:
            raise InvalidInput(f"line {number}: {quoted(line)} has no place in a DRN header")
    else:
        raise InvalidInput("the file ends before @model")
    if _value(header, "@type").upper() not in ("MDP", "DTMC"):
        raise InvalidInput(f"@type must be MDP or DTMC, not {quoted(_value(header, '@type'))}")
    if header.get("@parameters") or _value(header, "@value_type") not in ("", "double", "rational"):
        raise InvalidInput("models with parameters or intervals cannot be read; give them values")
    return header


def _value(header: dict[str, list[str]], section: str) -> str:
    return "".join(header.get(section, [])).strip()


def _declared(header: dict[str, list[str]], section: str) -> int:
    return index(_value(header, section), section)


def _states(lines: Iterator[tuple[int, str]], count: int) -> list[_State]:
    states: list[_State] = []
    for number, line in lines:
        with located(f"line {number}"):
            _add(states, number, line.strip(), count)
            check_size(states=len(states), actions=len(states[-1].actions))
    return states


def _add(states: list[_State], number: int, line: str, count: int) -> None:
    if entry := _ENTRY.fullmatch(line):
        kind, name, brackets, rest = entry.groups()
        rewards = [] if brackets is None else [part.strip() for part in brackets.split(",")]
        labels = _LABEL.findall(rest)
        if any(word.startswith("[") for word in (name, *labels)) or (kind == "action" and labels):
            raise InvalidInput(f"expected `{kind} NAME [REWARDS]`, but found {quoted(line)}")
        if kind == "state":
            if index(name, "a state") != len(states):
                raise InvalidInput(f"expected state {len(states)}, but found state {name}")
            states.append(_State(number, [label.strip('"') for label in labels], rewards))
            return
        if states:
            states[-1].actions.append(_Action(number, None if name == _NO_LABEL else name, rewards))
            return
    successor, colon, probability = (part.strip() for part in line.partition(":"))
    if not (colon and states and states[-1].actions):
        raise InvalidInput(
            f"expected a state, then an action, then `SUCCESSOR : P`, but found {quoted(line)}"
        )
    row, state = states[-1].actions[-1].row, index(successor, "a successor", count)
    if state in row:
        raise InvalidInput(f"successor {state} is listed twice")
    row[state] = probability


def _reward_columns(
    header: dict[str, list[str]], states: list[_State], chosen: Sequence[str], intake: Intake
) -> list[int]:
    entries: list[_State | _Action] = [*states, *(a for state in states for a in state.actions)]
    paying = [entry for entry in entries if entry.rewards]
    line = "".join(header.get("@reward_models", []))
    names = line.split()
    width = max([len(names), *(len(entry.rewards) for entry in paying)])
    for entry in paying:
        if len(entry.rewards) != width:
            raise InvalidInput(
                f"line {entry.line}: {len(entry.rewards)} rewards for {width} reward models"
            )
    if len(names) < width:
        # Storm writes a reward model that has no name as nothing between two spaces.
        spaced = re.split(r"\s", line) + [""] * width
        names = [name or f"rew{column}" for column, name in enumerate(spaced[:width])]
    listing = ", ".join(map(quoted, names)) or "none"
    for name in chosen:
        if names.count(name) != 1:
            raise InvalidInput(f"no single reward model is named {quoted(name)}; it has {listing}")
    if not chosen and width > 1:
        raise InvalidInput(f"it has several reward models; choose with --rewards from {listing}")
    if not width:
        intake.remark("the file has no reward model, so every reward is 0")
    return [names.index(name) for name in chosen] or list(range(width))


def to_file_text(mdp: MDP) -> tuple[str, list[str]]:
    """The model's file, and what the format could not hold."""
    lost = ["the names of states"] if mdp.state_names else []
    if len(set(mdp.initial.weights)) > 1:
        lost.append("the probabilities of the initial states")
    names = mdp.action_names
    if names and not all(_is_label(name) for listed in names for name in listed):
        names = None
        lost.append("these names of actions, which must be single words")
    marks = [" init" if s in mdp.initial else "" for s in range(mdp.num_states)]
    for label, states in mdp.labels.items():
        if not (states and label.isprintable() and label not in ("", "init") and '"' not in label):
            lost.append(f"the label {quoted(label)}")
            continue
        for s in states:
            marks[s] += f" {label}" if label.isidentifier() else f' "{label}"'
    lines = ["@type: MDP", "@value_type: rational", "@parameters", "", "@reward_models", "reward"]
    lines += ["@nr_states", str(mdp.num_states)]
    lines += ["@nr_choices", str(sum(map(len, mdp.transitions))), "@model"]
    for s, rows in enumerate(mdp.transitions):
        lines.append(f"state {s} [0]{marks[s]}")
        for a, row in enumerate(rows):
            lines.append(f"\taction {names[s][a] if names else a} [{readable(mdp.rewards[s][a])}]")
            lines += [f"\t\t{successor} : {readable(p)}" for successor, p in row.items()]
    return "\n".join(lines) + "\n", lost


def _is_label(name: str) -> bool:
    return name.isprintable() and name != _NO_LABEL and bool(re.fullmatch(r"[^\s\[]\S*", name))
