"""Independent tasks, run here or on any `concurrent.futures.Executor`."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, as_completed
from typing import TypeVar

from .errors import InvalidInput, quoted

Task = TypeVar("Task")
Result = TypeVar("Result")


def check_executor(executor: object) -> None:
    if executor is not None and not isinstance(executor, Executor):
        raise InvalidInput(
            f"executor must be a concurrent.futures.Executor, not {quoted(executor)}; "
            "a Dask client has one in client.get_executor()"
        )


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[dict[int, Result], bool]:
    """The results of `function(task)` by task index, and whether Ctrl-C cut the work short.

    The keys ascend, whatever order the tasks finished in. Ctrl-C cancels the unfinished tasks and
    keeps the rest. A task's exception cancels them too, and is raised here.
    """
    check_executor(executor)
    listed = list(tasks)
    report = progress or (lambda done, total: None)
    results: dict[int, Result] = {}
    futures: dict[Future[Result], int] = {}
    try:
        report(0, len(listed))
        if executor is None:
            for index, task in enumerate(listed):
                results[index] = function(task)
                report(len(results), len(listed))
        else:
            for index, task in enumerate(listed):
                futures[executor.submit(function, task)] = index
            for future in as_completed(futures):
                results[futures[future]] = future.result()
                report(len(results), len(listed))
    except KeyboardInterrupt:
        for future, index in futures.items():
            if future.done() and not future.cancelled() and future.exception() is None:
                results[index] = future.result()
    finally:
        for future in futures:
            future.cancel()
    return dict(sorted(results.items())), len(results) < len(listed)
