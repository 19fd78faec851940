"""CPU time and peak memory of a call, in a process of its own with one thread."""

import multiprocessing
import os
import resource
import signal
import sys
from typing import NamedTuple


class Measurement(NamedTuple):
    """`value` is None if the run did not finish within `seconds`."""

    seconds: float
    value: object
    megabytes: int


def cpu_seconds():
    """While a CPU timer runs, Linux advances `time.process_time` only at each scheduler tick."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def best_of(call, limit, *, runs=7):
    """The fastest of several runs, with the value and the peak memory of the first."""
    first, times = None, []
    while len(times) < runs and sum(times) < 2:
        # The signal ends the process even inside a peer's compiled code.
        signal.setitimer(signal.ITIMER_PROF, limit)
        start = cpu_seconds()
        value = call()
        times.append(cpu_seconds() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        first = first or Measurement(0, value, peak >> (20 if sys.platform == "darwin" else 10))
    signal.setitimer(signal.ITIMER_PROF, 0)
    return first._replace(seconds=min(times))


def apart(measure, *arguments, limit):
    """`measure(*arguments, limit)`, or None if its process failed."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send, args=(sender, measure, *arguments, limit))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        return Measurement(limit, None, 0) if process.exitcode == -signal.SIGPROF else None
    finally:
        process.join()


def _send(pipe, measure, *arguments):
    pipe.send(measure(*arguments))
