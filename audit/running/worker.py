"""What the two ways of running audited code share."""

import os
import signal
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from ..judging.answers import Fault
from ..questions.bound_case import AnyCase

MAX_MESSAGE = 500


@dataclass(frozen=True)
class Reply:
    """A plain answer, or the fault that took its place."""

    answer: Any = None
    fault: Fault | None = None


class Worker(ABC):
    """Starts its process when first asked, and again after `close`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def ask(self, case: AnyCase, seconds: float) -> Reply:
        """The implementation's reply to one case."""

    @abstractmethod
    def close(self) -> None:
        """End the process, if there is one."""


def hang(seconds: float, hint: str = "") -> Reply:
    return Reply(fault=Fault("hang", f"no answer within {seconds:g} s{hint}"))


def crash(status: int | None) -> Reply:
    killed = status is not None and status < 0
    cause = signal.strsignal(-(status or 0)) if killed else f"exit status {status}"
    return Reply(fault=Fault("crash", f"the process ended without an answer: {cause}"))


def kill_group(pid: int) -> None:
    """End the processes that the audited code started, such as the one behind a wrapper script."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
