"""From a case that failed to a small one that fails alike."""

import time
from collections.abc import Callable
from fractions import Fraction

from .questions.question import Question
from .questions.scope import Scope
from .running.worker import Worker
from .trials import HURRIED_SHARE, Trial, attempt

_SHRINKING_SECONDS = 3.0


def symptom(trial: Trial) -> str:
    """What shrinking must preserve: the kind of fault, and a Python exception's type."""
    if not trial.fault or trial.is_slow:
        return ""
    name = trial.fault.message.partition(":")[0]
    named = trial.kind == "exception" and name.replace(".", "").isidentifier()
    return name if named else trial.fault.kind


def shrunk(worker: Worker, first: Trial, scope: Scope, timeout: float) -> Trial | None:
    """A small failure that a new process repeats in full time, or None if it repeats none."""
    hung = first.kind == "hang"
    limit = min(timeout, max(timeout * HURRIED_SHARE, 0 if hung else 4 * first.seconds))
    deadline = time.monotonic() + max(_SHRINKING_SECONDS, 0 if hung else 20 * first.seconds)

    latest = reshaped = first

    def repeats(case: Question, seconds: float) -> Trial | None:
        found = attempt(worker, case, scope.tolerance, seconds)
        return found if symptom(found) == symptom(first) else None

    def fails(case: Question) -> bool:
        # Shrinking must not slip into another fault, or turn a gross error into a slight one.
        nonlocal latest, reshaped
        same_shape = case.size()[:2] == latest.case.size()[:2]
        if same_shape and not set(case.features) <= set(latest.case.features):
            return False
        found = case.is_fair(scope) and repeats(case, limit)
        if not found or (same_shape and 2 * _severity(found) < _severity(reshaped)):
            return False
        latest, reshaped = found, reshaped if same_shape else found
        return True

    small = _shrink(first.case, fails, lambda: time.monotonic() > deadline)
    if hung and small.size()[:2] == first.case.size()[:2]:
        small = first.case  # not worth a second wait
    for case in dict.fromkeys([small, first.case]):
        worker.close()
        if found := first if hung and case is first.case else repeats(case, timeout):
            return found
    return None


def _severity(trial: Trial) -> Fraction:
    assert trial.fault
    return trial.case.severity(trial.fault)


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
