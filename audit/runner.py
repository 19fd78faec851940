"""The audit: run every case, and shrink one failure of each kind."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from fnmatch import fnmatchcase
from fractions import Fraction

from satmdp.reference import InvalidInput
from satmdp.reference.errors import quoted
from satmdp.reference.formats.arrays import Layout
from .case_sets.selection import DEFAULT_EXAMPLES, NEWEST_CASE_SET, select
from .findings import HURRIED_SHARE, Finding, attempt, by_kind
from .questions.question import Question
from .questions.scope import (
    DEFAULT_MAX_DIAMETER,
    DEFAULT_MIN_PROBABILITY,
    DEFAULT_TOLERANCE,
    Number,
    read_scope,
)
from .report import Failure, Report, pasted_test
from .running.implementations import Implementation, name_of, worker_for
from .running.worker import DEFAULT_TIMEOUT, Worker, read_timeout

# Once the audit has failed, these limit the time that further evidence may take.
_LOST_SECONDS = 10.0
_SLOW_JUDGING_SECONDS = 0.05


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

    >>> report = audit(lambda P, R: R.max(), "optimal_gain", examples=0)
    >>> report.passed, report.failures[0].model.num_states
    (False, 2)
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
            for kind, smallest, ids in by_kind(worker, unexpected, scope, timeout, show)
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
    chosen: Sequence[Question],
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
        shape = case.size()[:2]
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
                limit = max(timeout * HURRIED_SHARE, min(2 * slowest, timeout / 5))
            elif kind in ("crash", "protocol"):
                lost += seconds
                costly.add(shape)
            elif finding and seconds - finding.seconds > _SLOW_JUDGING_SECONDS:
                lost += seconds - finding.seconds
                costly.add(shape)
    return findings, skipped
