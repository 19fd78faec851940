"""Cases that went wrong: grouped by kind, and each kind shrunk to a small case."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .judging.answers import Fault
from .questions.question import Question
from .questions.scope import Scope
from .running.worker import Worker

# Once the audit has failed, further evidence gets this share of the timeout.
HURRIED_SHARE = 1 / 40
_TINY_STATES = 3
_SHRINKING_SECONDS = 3.0


@dataclass(frozen=True)
class Finding:
    """A case that went wrong, and how long the call took."""

    case: Question
    answer: Any
    fault: Fault
    seconds: float


def attempt(worker: Worker, case: Question, tolerance: Fraction, timeout: float) -> Finding | None:
    """Run one case and judge the reply."""
    started = time.monotonic()
    reply = worker.ask(case, timeout)
    seconds = time.monotonic() - started
    fault = reply.fault or case.judge(reply.answer, tolerance)
    return Finding(case, reply.answer, fault, seconds) if fault else None


def by_kind(
    worker: Worker,
    findings: Sequence[Finding],
    scope: Scope,
    timeout: float,
    show: Callable[[str], None],
) -> list[tuple[str, Finding, set[str]]]:
    """For each kind of fault, its smallest finding and the ids of its cases, smallest first."""
    alike = defaultdict(list)
    for finding in findings:
        wrong_value = finding.fault.kind == "value"
        marks = [*finding.case.features()[:1], _is_close(finding)] if wrong_value else []
        alike[_symptom(finding), *marks].append(finding)
    smallest: dict[tuple[str, str], Finding] = {}
    ids: dict[tuple[str, str], set[str]] = defaultdict(set)
    for group in alike.values():
        first = min(group, key=lambda finding: finding.case.size())
        show(f"shrinking {first.case.id}")
        kind, found = _minimised(worker, first, scope, timeout)
        key = kind, _symptom(found)
        smallest[key] = min(smallest.get(key, found), found, key=lambda f: f.case.size())
        ids[key] |= {finding.case.id for finding in group}
    sizes = {key: found.case.size() for key, found in smallest.items()}
    # Code that is wrong on a plain case fails the special ones too, so their kinds mislead.
    order = sorted(smallest, key=lambda key: (sizes[key][:2], key[0] != "formula", sizes[key]))
    # Beside a tiny wrong value, a larger one is mostly the same fault, on which shrinking stuck.
    wrong = [key for key in order if key[1] == "value"]
    stuck = [key for key in wrong if sizes[key][0] > _TINY_STATES]
    if ("formula", "value") in smallest:
        stuck.append(("row-sum", "value"))  # a case in decimals never shrinks
    shown = [key for key in order if key not in stuck or key == wrong[0]]
    return [(key[0], smallest[key], ids[key]) for key in shown]


def _is_close(finding: Finding) -> bool:
    return finding.fault.kind == "value" and finding.case.is_close(finding.answer)


def _symptom(finding: Finding) -> str:
    """What shrinking must preserve: the kind of fault, and a Python exception's type."""
    name = finding.fault.message.partition(":")[0]
    named = finding.fault.kind == "exception" and name.replace(".", "").isidentifier()
    return name if named else finding.fault.kind


def _minimised(worker: Worker, first: Finding, scope: Scope, timeout: float) -> tuple[str, Finding]:
    """The kind of fault, and a small finding that a new process repeats in full time."""
    hung = first.fault.kind == "hang"
    limit = min(timeout, max(timeout * HURRIED_SHARE, 0 if hung else 4 * first.seconds))
    deadline = time.monotonic() + max(_SHRINKING_SECONDS, 0 if hung else 20 * first.seconds)

    latest = reshaped = first

    def repeats(case: Question, seconds: float) -> Finding | None:
        found = attempt(worker, case, scope.tolerance, seconds)
        return found if found and _symptom(found) == _symptom(first) else None

    def fails(case: Question) -> bool:
        # Shrinking must not slip into another fault, or turn a gross error into a slight one.
        nonlocal latest, reshaped
        same_shape = case.size()[:2] == latest.case.size()[:2]
        if same_shape and not set(case.features()) <= set(latest.case.features()):
            return False
        found = case.is_fair(scope) and repeats(case, limit)
        if not found or (
            same_shape and 2 * case.severity(found.fault) < case.severity(reshaped.fault)
        ):
            return False
        latest, reshaped = found, reshaped if same_shape else found
        return True

    small = _shrink(first.case, fails, lambda: time.monotonic() > deadline)
    if hung and small.size()[:2] == first.case.size()[:2]:
        small = first.case  # not worth a second wait
    for case in dict.fromkeys([small, first.case]):
        worker.close()
        found = first if hung and case is first.case else repeats(case, timeout)
        if found:
            return case.diagnose(found.answer, found.fault, scope.tolerance), found
    return "unrepeatable", first


def _shrink(
    case: Question, fails: Callable[[Question], bool], spent: Callable[[], bool]
) -> Question:
    """Take simpler cases that still fail, until there is none or the effort is `spent`."""
    tried = set()
    while True:
        start = case
        for move in case.moves():
            candidates = move(case)
            while candidate := next(candidates, None):
                if spent():
                    return case
                if candidate.size() < case.size() and candidate not in tried:
                    tried.add(candidate)
                    if fails(candidate):
                        case, candidates = candidate, move(candidate)
        if case is start:
            return case
