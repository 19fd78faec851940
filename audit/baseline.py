"""The file of an audit's known failures."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from satmdp.reference import InvalidInput
from satmdp.reference.errors import located, quoted
from satmdp.reference.formats.files import FilePath, check_name, read_bytes
from satmdp.reference.formats.json_text import check_format, parse_json
from satmdp.reference.formats.text import index
from satmdp.reference.model.float_intake import Numeral

FORMAT = "satmdp-baseline/1"
_KEYS = {"quantity": str, "case_set": str, "scope": dict, "failures": list}


@dataclass(frozen=True)
class Baseline:
    """`scope` holds, as text, the options on which the meaning of an id depends."""

    quantity: str
    case_set: int
    scope: Mapping[str, str]
    failures: frozenset[str]

    def known(self, case_set: int, scope: Mapping[str, str], updating: bool) -> frozenset[str]:
        """The failures, if their ids name the same cases in this audit."""
        if (case_set, scope) == (self.case_set, self.scope):
            return self.failures
        if updating:
            return frozenset()
        options = "".join(f"; {name}: {quoted(value)}" for name, value in self.scope.items())
        raise InvalidInput(
            f"the baseline's ids name other cases than this audit's (case set {self.case_set}"
            f"{options}); use its options, or write it anew with --update-baseline"
        )

    def text(self) -> str:
        """Sorted, with one id on each line, so that a change shows in a diff."""
        document = {"format": FORMAT, **vars(self), "failures": sorted(self.failures)}
        return json.dumps(document, indent=1) + "\n"


def open_baseline(path: FilePath | None, quantity: str, updating: bool) -> Baseline | None:
    """None if there is none yet. Even to be replaced, a file must be this audit's baseline."""
    if path is None:
        if updating:
            raise InvalidInput("--update-baseline needs a file; name it with --baseline")
        return None
    check_name(path)
    if updating and not os.path.exists(path):
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise InvalidInput(f"{os.fspath(path)}: cannot write it: there is no such folder")
        return None
    return read_baseline(path, quantity)


def read_baseline(path: FilePath, quantity: str) -> Baseline:
    """The file, which must be about this quantity."""
    check_name(path)
    with located(f"the baseline {os.fspath(path)}"):
        if not os.path.exists(path):
            raise InvalidInput("there is no such file; --update-baseline writes it")
        document = parse_json(read_bytes(path))
        if not isinstance(document, dict) or "format" not in document:
            raise InvalidInput(f'a baseline is a JSON object with "format": "{FORMAT}"')
        check_format(document.pop("format"), FORMAT)
        found = _baseline({"scope": {}} | document)
        if found.quantity != quantity:
            raise InvalidInput(
                f"it is about {quoted(found.quantity)}, not {quantity}; each audit needs its own"
            )
    return found


def _baseline(document: dict[str, Any]) -> Baseline:
    for key in sorted(document.keys() - _KEYS.keys()):
        raise InvalidInput(f"unknown key {quoted(key)}")
    for key, kind in _KEYS.items():
        if not isinstance(document.get(key), kind):
            raise InvalidInput(f'"{key}" is missing, or has the wrong type')
    for entry in document["failures"]:
        if not isinstance(entry, str) or isinstance(entry, Numeral):
            raise InvalidInput(f'"failures" must hold ids of cases, not {quoted(entry)}')
    return Baseline(
        document["quantity"],
        index(document["case_set"], "the case set"),
        document["scope"],
        frozenset(map(str.strip, document["failures"])),
    )
