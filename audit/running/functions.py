"""Running a Python function in a process of its own."""

import faulthandler
import inspect
import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from satmdp.reference import InvalidInput
from satmdp.reference.formats.arrays import Layout
from satmdp.reference.user_code import described, load_function
from ..judging.answers import Fault, plain
from .stopwatch import Stopwatch
from .worker import MAX_MESSAGE, Asked, Call, Reply, Worker, crash, hang, kill_group

_IMPORT_SECONDS = 120


class FunctionWorker(Worker):
    def __init__(self, target: Callable[..., Any] | str, name: str, layout: Layout) -> None:
        super().__init__()
        self._target, self._name, self._layout = target, name, layout
        self._running: tuple[Any, Connection] | None = None

    def _ask(self, case: Asked, watch: Stopwatch, seconds: float) -> Reply:
        given = case.call(self._layout)
        process, pipe = self._running or self._start(given)
        try:
            pipe.send(given)
            reply: Reply = pipe.recv() if watch.wait(process.pid, pipe.poll) else hang(seconds)
        except (EOFError, OSError):
            process.join(seconds)
            reply = crash(process.exitcode)
        if reply.fault and reply.fault.kind in ("hang", "crash"):
            self.close()
        return reply

    def _start(self, first: Call) -> tuple[Any, Connection]:
        # Only a fork can take a lambda or a closure along.
        context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
        pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(self._target, first, far_end, pipe))
        with warnings.catch_warnings():
            # Python warns of any thread, a BLAS pool included, and many test suites make warnings
            # errors. A worker that does deadlock runs into the time limit.
            warnings.filterwarnings("ignore", ".*is multi-threaded", DeprecationWarning)
            process.start()
        far_end.close()
        self._running = process, pipe
        try:
            ready = pipe.poll(_IMPORT_SECONDS)
            problem = pipe.recv() if ready else f"importing it took over {_IMPORT_SECONDS} s"
        except EOFError:
            problem = "the process ended while importing it"
        if problem:
            self.close()
            raise InvalidInput(f"cannot audit {self._name}: {problem}")
        return process, pipe

    def _stop(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            kill_group(process.pid)
            process.kill()
            process.join()
            pipe.close()


def _serve(
    target: Callable[..., Any] | str, first: Call, pipe: Connection, near_end: Connection
) -> None:
    """The worker's side: report whether the function can be called, and then answer."""
    near_end.close()
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    faulthandler.disable()
    with open(os.devnull, "w", encoding="utf-8") as nowhere:
        # What the code prints, from C too, must not get into a report.
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        sys.stdout = sys.stderr = nowhere
        try:
            call = _caller(load_function(target) if isinstance(target, str) else target, first)
        except BaseException as error:
            pipe.send(str(error) if isinstance(error, InvalidInput) else _described(error))
            return
        pipe.send(None)
        while True:
            given = pipe.recv()
            try:
                reply = Reply(plain(call(given)))
            except BaseException as error:
                reply = Reply(fault=Fault("exception", _described(error)))
            pipe.send(reply)


def _end_with_parent() -> None:
    """If the audit is killed, code that hangs must not run on."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    kill_group(os.getpid())
    os._exit(1)


def _caller(function: Callable[..., Any], first: Call) -> Callable[[Call], Any]:
    """Optional arguments, such as a bound's symbols, go only to a function that names them."""
    positional, optional = map(list, first)
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled functions may have none
        return lambda call: function(*call.positional.values())
    takes_all = not positional and any(
        p.kind == p.VAR_KEYWORD for p in signature.parameters.values()
    )
    named = [name for name in optional if takes_all or name in signature.parameters]
    try:
        signature.bind(*positional, **dict.fromkeys(named))
    except TypeError as error:
        offer = (
            f"({', '.join(positional)})" if positional else f"any of {', '.join(optional)}, by name"
        )
        raise InvalidInput(f"it is called with {offer}: {error}") from None
    return lambda call: function(*call.positional.values(), **{n: call.optional[n] for n in named})


def _described(error: BaseException) -> str:
    return described(error, __file__, MAX_MESSAGE)
