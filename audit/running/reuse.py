"""Workers that outlive one `check`, so that a test for each case compiles the code only once.

A worker holds the code as it was when its process started. So it is reused only while the code
looks the same, and never for a case that it has seen: who asks again has changed something.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from multiprocessing.util import Finalize
from threading import Lock
from types import FunctionType, MethodType, ModuleType
from typing import Any

from satmdp.reference.formats.arrays import Layout
from .implementations import Implementation, worker_for
from .programs import Program
from .worker import Asked, Worker

_MOST_KEPT = 4
_DEPTH = 4
_MOST_ENTRIES = 100
_MOST_PARTS = 50_000


@dataclass(eq=False)
class _Kept:
    worker: Worker
    setting: tuple[object, ...]
    parts: list[object]
    seen: set[Asked] = field(default_factory=set)

    def __post_init__(self) -> None:
        # Unlike atexit, this also runs at the end of a process that multiprocessing started.
        self.end = Finalize(None, self.worker.close, exitpriority=0)


_idle: list[_Kept] = []
_lock = Lock()


@contextmanager
def reused_worker(implementation: Implementation, layout: Layout, case: Asked) -> Iterator[Worker]:
    """A worker for this case, which is kept for the next one."""
    new = worker_for(implementation, layout)
    named = isinstance(implementation, str | Program)
    environment = {key: x for key, x in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    arguments = [list(given) for given in case.call(layout)]
    setting: tuple[object, ...] = (os.getpid(), os.getcwd(), environment, layout, arguments)
    setting += (implementation, *_change_times(implementation)) if named else ()
    parts = [] if named else list(islice(_parts(implementation, _DEPTH), _MOST_PARTS))
    with _lock:
        # The parts are held, so no other object can have one of their ids.
        alike = (k for k in _idle if [*map(id, k.parts)] == [*map(id, parts)])
        if kept := next((k for k in alike if k.setting == setting), None):
            _idle.remove(kept)
    if kept and case in kept.seen:
        kept.end()
        kept = None
    kept = kept or _Kept(new, setting, parts)
    kept.seen.add(case)
    try:
        yield kept.worker
    except BaseException:
        kept.end()
        raise
    with _lock:
        _idle.append(kept)
        if len(_idle) > _MOST_KEPT:
            _idle.pop(0).end()


def _change_times(implementation: Any) -> Iterator[int]:
    """Those of the files that a command or a "module:function" names."""
    if isinstance(implementation, Program):
        names = implementation.command
    else:
        place = implementation.rpartition(":")[0]
        names = (place, f"{place.replace('.', os.sep)}.py")
    for name in names:
        with suppress(OSError, ValueError):
            if os.path.isfile(name):
                yield os.stat(name).st_mtime_ns


def _parts(value: Any, depth: int) -> Iterator[object]:
    """The objects that the code is made of and refers to, some levels deep.

    A lambda that each test makes anew has the same parts, and a patched module has other ones.
    """
    inner: list[Any] = []
    if isinstance(value, FunctionType):
        yield value.__code__
        inner += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        inner += [value.__globals__.get(name) for name in value.__code__.co_names]
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # a cell may be empty
                inner.append(cell.cell_contents)
    elif isinstance(value, partial):
        inner += [value.func, *value.args, *value.keywords, *value.keywords.values()]
    elif isinstance(value, MethodType):
        inner += [value.__func__, value.__self__]
    elif isinstance(value, ModuleType):
        yield from list(vars(value).values())
    else:
        yield value
        held = value if isinstance(value, dict | list) else getattr(value, "__dict__", {})
        inner += islice(held if isinstance(held, list) else held.values(), _MOST_ENTRIES)
    for part in inner:
        yield from _parts(part, depth - 1) if depth else [part]
