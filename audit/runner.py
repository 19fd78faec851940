"""The audit: run every case, and shrink one failure of each kind."""

import numbers
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any

from satmdp.reference import InvalidInput
from satmdp.reference.errors import quoted
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.results import Extended

from .case_sets.selection import DEFAULT_EXAMPLES, NEWEST_CASE_SET, is_usable, select
from .judging.answers import Fault
from .judging.diagnosis import diagnose, features, is_close
from .judging.verdict import judge
from .questions.bound_case import AnyCase
from .questions.case import DEFAULT_TIMEOUT, DEFAULT_TOLERANCE, Case
from .questions.scope import (
    DEFAULT_MAX_DIAMETER,
    DEFAULT_MIN_PROBABILITY,
    Number,
    Scope,
    read_scope,
)
from .questions.shrinking import shrink, size
from .report import Failure, Report, pasted_test
from .running.implementations import Implementation, name_of, worker_for
from .running.worker import Worker

_MAX_TIMEOUT = 10**6
# Once the audit has failed, these limit the time that further evidence may take.
_HURRIED_SHARE = 1 / 40
_LOST_SECONDS = 10.0
_SLOW_JUDGING_SECONDS = 0.05
_SHRINKING_SECONDS = 3.0
_TINY_STATES = 3


@dataclass(frozen=True)
class Finding:
    """A case that went wrong, and how long the call took."""

    case: AnyCase
    answer: Any
    fault: Fault
    seconds: float


def audit(
    implementation: Implementation,
    quantity: str,
    *,
    layout: Layout = "sas",
    assume: str | Iterable[str] = "communicating",
    tolerance: Number = DEFAULT_TOLERANCE,
    min_probability: Number = DEFAULT_MIN_PROBABILITY,
    max_diameter: Number = DEFAULT_MAX_DIAMETER,
    any_rewards: bool = False,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    case_set: int = NEWEST_CASE_SET,
    timeout: float = DEFAULT_TIMEOUT,
    expected_failures: Iterable[str] = (),
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Judge a function, a "module:function" or a Program on one quantity.

    docs/auditing.md describes the options. `progress` is told what is being worked on.
    """
    show = progress or (lambda _: None)
    scope = read_scope(assume, tolerance, min_probability, max_diameter, any_rewards)
    timeout = read_timeout(timeout)
    with worker_for(implementation, layout) as worker:
        chosen = select(quantity, scope, examples, seed, case_set)
        excused = _matching(expected_failures, [case.id for case in chosen])
        findings, skipped = _run(worker, chosen, excused, scope.tolerance, timeout, show)
        unexpected = [finding for finding in findings if finding.case.id not in excused]
        failures = [
            Failure(
                case=smallest.case,
                actual=smallest.answer,
                error=smallest.fault.error,
                message=smallest.fault.message,
                kind=kind,
                case_ids=tuple(case.id for case in chosen if case.id in ids),
                test=pasted_test(smallest.case, implementation, layout, scope.tolerance, timeout),
            )
            for kind, smallest, ids in _by_kind(worker, unexpected, scope, timeout, show)
        ]
    not_passed = {*skipped, *(finding.case.id for finding in findings)}
    return Report(
        implementation=name_of(implementation),
        quantity=chosen[0].quantity,
        options=asdict(scope)
        | {"layout": layout, "timeout": timeout}
        | {"examples": int(examples), "seed": int(seed), "case_set": int(case_set)},
        cases=len(chosen),
        failures=tuple(failures),
        failed=tuple(finding.case.id for finding in unexpected),
        failed_as_expected=tuple(f.case.id for f in findings if f.case.id in excused),
        passed_unexpectedly=tuple(c.id for c in chosen if c.id in excused - not_passed),
        skipped=tuple(skipped),
    )


def attempt(worker: Worker, case: AnyCase, tolerance: Fraction, timeout: float) -> Finding | None:
    """Run one case and judge the reply."""
    started = time.monotonic()
    reply = worker.ask(case, timeout)
    seconds = time.monotonic() - started
    fault = reply.fault or judge(case, reply.answer, tolerance)
    return Finding(case, reply.answer, fault, seconds) if fault else None


def read_timeout(timeout: object) -> float:
    if not isinstance(timeout, numbers.Real) or not 0 < float(timeout) <= _MAX_TIMEOUT:
        raise InvalidInput(
            f"timeout must be above 0 and at most {_MAX_TIMEOUT:,} seconds, not {quoted(timeout)}"
        )
    return float(timeout)


def _matching(patterns: Iterable[str], ids: Sequence[str]) -> set[str]:
    matched = set()
    listed = isinstance(patterns, Iterable) and not isinstance(patterns, str)
    for pattern in map(str, patterns if listed else [patterns]):
        found = {case_id for case_id in ids if fnmatchcase(case_id, pattern)}
        if not found:
            raise InvalidInput(f"the expected failure {quoted(pattern)} is no case of this audit")
        matched |= found
    return matched


def _run(
    worker: Worker,
    chosen: Sequence[AnyCase],
    excused: set[str],
    tolerance: Fraction,
    timeout: float,
    show: Callable[[str], None],
) -> tuple[list[Finding], list[str]]:
    """The findings, and the ids of the cases that got no full try."""
    findings, skipped = [], []
    limit, slowest, lost = timeout, 0.0, 0.0
    costly: set[tuple[int, ...]] = set()  # the shapes (S, A) on which time was lost
    for number, case in enumerate(chosen, 1):
        show(f"case {number} of {len(chosen)}")
        shape = size(case)[:2]
        if lost > _LOST_SECONDS and shape >= min(costly):
            skipped.append(case.id)
            continue
        started = time.monotonic()
        finding = attempt(worker, case, tolerance, limit)
        seconds, kind = time.monotonic() - started, finding and finding.fault.kind
        if kind == "hang" and limit < timeout:
            skipped.append(case.id)
            lost += seconds
            costly.add(shape)
            continue
        if finding:
            findings.append(finding)
        if kind != "hang":
            slowest = max(slowest, seconds)
        if case.id not in excused:
            if kind == "hang":
                limit = max(timeout * _HURRIED_SHARE, min(2 * slowest, timeout / 5))
            elif kind in ("crash", "protocol"):
                lost += seconds
                costly.add(shape)
            elif finding and seconds - finding.seconds > _SLOW_JUDGING_SECONDS:
                lost += seconds - finding.seconds
                costly.add(shape)
    return findings, skipped


def _by_kind(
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
        marks = [*features(finding.case)[:1], _is_close(finding)] if wrong_value else []
        alike[_symptom(finding), *marks].append(finding)
    smallest: dict[tuple[str, str], Finding] = {}
    ids: dict[tuple[str, str], set[str]] = defaultdict(set)
    for group in alike.values():
        first = min(group, key=lambda finding: size(finding.case))
        show(f"shrinking {first.case.id}")
        kind, found = _minimised(worker, first, scope, timeout)
        key = kind, _symptom(found)
        smallest[key] = min(smallest.get(key, found), found, key=lambda f: size(f.case))
        ids[key] |= {finding.case.id for finding in group}
    sizes = {key: size(found.case) for key, found in smallest.items()}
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
    return finding.fault.kind == "value" and is_close(finding.case, finding.answer)


def _severity(finding: Finding) -> Extended:
    """The error in a model's quantity, up to the size at which it is plain to see."""
    error = finding.fault.error if isinstance(finding.case, Case) else None
    return Fraction(1, 4) if error is None or error > Fraction(1, 4) else error


def _symptom(finding: Finding) -> str:
    """What shrinking must preserve: the kind of fault, and a Python exception's type."""
    name = finding.fault.message.partition(":")[0]
    named = finding.fault.kind == "exception" and name.replace(".", "").isidentifier()
    return name if named else finding.fault.kind


def _minimised(worker: Worker, first: Finding, scope: Scope, timeout: float) -> tuple[str, Finding]:
    """The kind of fault, and a small finding that a new process repeats in full time."""
    hung = first.fault.kind == "hang"
    limit = min(timeout, max(timeout * _HURRIED_SHARE, 0 if hung else 4 * first.seconds))
    deadline = time.monotonic() + max(_SHRINKING_SECONDS, 0 if hung else 20 * first.seconds)

    latest = reshaped = first

    def repeats(case: AnyCase, seconds: float) -> Finding | None:
        found = attempt(worker, case, scope.tolerance, seconds)
        return found if found and _symptom(found) == _symptom(first) else None

    def fails(case: AnyCase) -> bool:
        # Shrinking must not slip into another fault, or turn a gross error into a slight one.
        nonlocal latest, reshaped
        same_shape = size(case)[:2] == size(latest.case)[:2]
        if same_shape and not set(features(case)) <= set(features(latest.case)):
            return False
        found = is_usable(case, scope) and repeats(case, limit)
        if not found or (same_shape and 2 * _severity(found) < _severity(reshaped)):
            return False
        latest, reshaped = found, reshaped if same_shape else found
        return True

    small = shrink(first.case, fails, lambda: time.monotonic() > deadline)
    if hung and size(small)[:2] == size(first.case)[:2]:
        small = first.case  # not worth a second wait
    for case in dict.fromkeys([small, first.case]):
        worker.close()
        found = first if hung and case is first.case else repeats(case, timeout)
        if found:
            return diagnose(case, found.answer, found.fault, scope.tolerance), found
    return "unrepeatable", first
