"""PRISM and JANI programs, which Storm builds in rational arithmetic and hands over as DRN."""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from satmdp.reference.errors import InvalidInput, located, quoted
from satmdp.reference.limits import MAX_STATES, MAX_TRANSITIONS
from satmdp.reference.model.float_intake import Intake, Numeral, read_number
from satmdp.reference.model.mdp import MDP, check_size
from satmdp.reference.model.rationals import readable
from ..json_text import parse_json
from ..text import lines_of
from . import drn
from .parts import note_deadlocks, reward_columns

ENDINGS = (".nm", ".pm", ".prism", ".jani")

_REWARDS = re.compile(r'\brewards\b(?:\s*"([^"\n]*)")?')
_IRRATIONAL = "Storm's exact arithmetic has no log, fractional power or mod of a negative number"
# Storm's words where they would leave a user guessing, and ours.
_PLAINER = {
    "bad_any_cast": _IRRATIONAL,
    "Exponent of power operator": _IRRATIONAL,
    "not a valid PrismModelType": "only an MDP or a DTMC can be read",
    "not have a single initial state": "no state is initial",
}


class _Program(NamedTuple):
    text: str
    # The same with a loop at every state, so that none is a deadlock.
    looping: str
    rewards: list[str]
    labels: list[str]


def from_text(
    text: str, ending: str, rewards: Sequence[str], constants: Mapping[str, object], intake: Intake
) -> MDP:
    """The reachable part of an MDP or a DTMC. `rewards` names the reward structures to add up."""
    if find_spec("stormpy") is None:
        raise InvalidInput(
            f"a {ending} file needs satmdp's extra `storm`: `pip install stormpy`; "
            "or export the built model as .tra or .drn"
        )
    program = _jani(text, rewards) if ending == ".jani" else _prism(text)
    if taken := {"init", "deadlock"}.intersection(program.labels):
        raise InvalidInput(f"the label {quoted(min(taken))} is built in; rename the program's own")
    chosen = [program.rewards[column] for column in reward_columns(program.rewards, rewards)]
    answer, built = _ask_storm(
        {
            "is_jani": ending == ".jani",
            "text": program.text,
            "looping": program.looping,
            "rewards": chosen,
            "constants": {name: _constant(name, value) for name, value in constants.items()},
            "most_states": MAX_STATES,
            "most_transitions": MAX_TRANSITIONS,
        }
    )
    note_deadlocks(answer["deadlocks"], intake)
    if guard := answer["fractional_guard"]:
        intake.remark(f"Storm decides guards in doubles, so {quoted(guard)} may err at a tie")
    with located("the DRN file that Storm made of it"):
        return drn.from_text(built, chosen, intake, declared_labels=answer["labels"])


def _constant(name: str, value: object) -> str:
    if isinstance(value, bool | str) and str(value).lower() in ("true", "false"):
        return str(value).lower()
    return readable(read_number(value, f"the constant {quoted(name)}"))


def _prism(text: str) -> _Program:
    names: list[str] = []

    def named(match: re.Match[str]) -> str:
        """Storm keeps only the first reward structure that has no name."""
        names.append(match[1] or f"rew{len(names)}")
        return match[0] if match[1] else f'rewards "{names[-1]}"'

    text = _REWARDS.sub(named, re.sub("//.*", "", "".join(lines_of(text))))
    looping = f"{text}\nmodule satmdp_loops [] true -> true; endmodule"
    return _Program(text, looping, names, re.findall(r'\blabel\s*"([^"]*)"', text))


def _jani(text: str, chosen: Sequence[str]) -> _Program:
    """Transient variables are the labels, if Boolean, and otherwise the rewards."""
    document = parse_json(text)
    try:
        transient = [v for v in document.get("variables", []) if v.get("transient")]
        labels = [str(v["name"]) for v in transient if v["type"] == "bool"]
        rewards = {str(v["name"]): v for v in transient if v["type"] != "bool"}
        for automaton in document["automata"]:
            automaton["edges"] += [
                {"location": place["name"], "destinations": [{"location": place["name"]}]}
                for place in automaton["locations"]
            ]
        document.pop("properties", None)
        looping = _jani_text(document)
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise InvalidInput(
            "it is not a JANI model: an object whose `automata` have `locations` and `edges`"
        ) from None
    names = list(rewards)
    for column in reward_columns(names, chosen):
        start = rewards[names[column]].get("initial-value")
        # Storm would pay it twice in a step, for the state and for the edge.
        if not isinstance(start, Numeral) or float(start):
            raise InvalidInput(f"the reward {quoted(names[column])} needs the initial value 0")
    return _Program(text, looping, names, labels)


def _jani_text(value: object) -> str:
    """JSON with each number as it was written."""
    if isinstance(value, dict):
        if value.get("constant") in ("e", "π"):  # Storm would round it
            raise InvalidInput(f"the constant {value['constant']} is not a rational number")
        pairs = (f"{json.dumps(key)}:{_jani_text(entry)}" for key, entry in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_jani_text, value))}]"
    return value if isinstance(value, Numeral) else json.dumps(value)


def _ask_storm(request: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The answer of storm_process.py, and its DRN file."""
    script = Path(__file__).absolute().with_name("storm_process.py")
    try:
        with TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "request.json").write_text(json.dumps(request))
            run = subprocess.run([sys.executable, "-P", script, folder], capture_output=True)
            if run.returncode:
                raise InvalidInput(_crash(run))
            answer = json.loads((folder / "answer.json").read_bytes())
            if "error" in answer:
                raise InvalidInput(_in_plain_words(answer["error"]))
            check_size(states=answer["states"], transitions=answer["transitions"])
            return answer, (folder / "model.drn").read_text(encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot run Storm: {error}") from None


def _crash(run: subprocess.CompletedProcess[bytes]) -> str:
    if run.returncode == -signal.SIGFPE:
        return "a probability or a reward divides by zero"
    said = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"Storm stopped with status {run.returncode}: {said or 'perhaps it ran out of memory'}"


def _in_plain_words(error: str) -> str:
    for words, plainer in _PLAINER.items():
        if words in error:
            return plainer
    line = " ".join(re.sub(r"^\w+Exception: |\^\s*$", "", error).split())
    return "".join(filter(str.isprintable, line[:500]))
