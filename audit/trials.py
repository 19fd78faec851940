"""Running cases, within a bounded time even if the code hangs or crashes again and again."""

import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .judging.answers import Fault
from .questions.question import Question
from .running.worker import Worker

# Once a full timeout has been spent in vain, further calls get this share of it.
HURRIED_SHARE = 1 / 40
# Once the audit has failed, these limit the time that further evidence may take.
_LOST_SECONDS = 10.0
_SLOW_JUDGING_SECONDS = 0.05


@dataclass(frozen=True)
class Trial:
    """A case, the answer to it, what was wrong with that, and how long the call took."""

    case: Question
    answer: Any
    fault: Fault | None
    seconds: float

    @property
    def kind(self) -> str | None:
        return self.fault.kind if self.fault else None

    @property
    def is_slow(self) -> bool:
        return self.case.is_slow(self.fault)


def attempt(worker: Worker, case: Question, tolerance: Fraction, timeout: float) -> Trial:
    """Run one case and judge the reply."""
    reply = worker.ask(case, timeout)
    fault = reply.fault or case.judge(reply.answer, tolerance)
    return Trial(case, reply.answer, fault, reply.seconds)


def run(
    worker: Worker,
    chosen: Sequence[Question],
    may_fail: Container[str],
    tolerance: Fraction,
    timeout: float,
    show: Callable[[str], None],
) -> list[Trial]:
    """A trial of each case that got a full try, or that was hard and got a short one.

    Easy cases are hurried or left out only when the audit has failed already.
    """
    trials = []
    hung = slowed = False
    slowest = lost = 0.0  # the longest answer to an easy case; the time spent after a failure
    costly: set[tuple[int, ...]] = set()  # the shapes (S, A) on which time was lost
    for number, case in enumerate(chosen, 1):
        show(f"case {number} of {len(chosen)}")
        shape = case.size()[:2]
        if lost > _LOST_SECONDS and shape >= min(costly):
            continue
        limit = timeout
        if hung or (slowed and case.is_hard):
            limit = min(max(timeout * HURRIED_SHARE, 2 * slowest), timeout / 5 if hung else timeout)
        clock, used = time.monotonic(), time.process_time()
        trial = attempt(worker, case, tolerance, limit)
        seconds, judging = time.monotonic() - clock, time.process_time() - used
        cut_short = hung and trial.kind == "hang"
        if not cut_short:
            trials.append(trial)
        matters = 2 * trial.seconds > timeout * HURRIED_SHARE  # hardness takes time to decide
        if matters and trial.kind != "hang" and not case.is_hard:
            slowest = max(slowest, trial.seconds)
        unexpected = trial.fault is not None and case.id not in may_fail
        if unexpected and trial.kind == "hang":
            slowed, hung = slowed or case.is_hard, hung or not case.is_hard
        stopped = cut_short or (unexpected and trial.kind in ("crash", "protocol"))
        if stopped or (unexpected and not trial.is_slow and judging > _SLOW_JUDGING_SECONDS):
            lost += seconds if stopped else judging
            costly.add(shape)
    return trials
