"""Clocks for the speed benchmarks.

With OMP_NUM_THREADS=1, `spent` and `spent_by` count CPU time, which other work on the machine hardly disturbs.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CLOCK = "CPU time" if os.environ.get("OMP_NUM_THREADS") == "1" else "wall"


def seconds(work: Callable[[], Any], repeats: int = 1, now: Callable[[], float] = time.perf_counter) -> float:
    """The median over repeats."""
    times = []
    for _ in range(repeats):
        started = now()
        work()
        times.append(now() - started)
    return statistics.median(times)


def cpu_seconds(work: Callable[[T], Any], items: T) -> float:
    return seconds(lambda: work(items), now=time.process_time)


def fastest(options: Iterable[Callable[[list[T]], R]], items: list[T]) -> Callable[[list[T]], R]:
    """The one that takes the least CPU time on the items, once a few of them have warmed it up."""

    def warm_seconds(option: Callable[[list[T]], R]) -> float:
        option(items[: len(items) // 6])
        return cpu_seconds(option, items)

    return min(options, key=warm_seconds)


def spent(work: Callable[[], Any], repeats: int = 1) -> float:
    """Seconds by `CLOCK`."""
    return seconds(work, repeats, time.perf_counter if CLOCK == "wall" else time.process_time)


def spent_on_all(work: Callable[[list[T]], Any], items: list[T], sample: int) -> float:
    """What all the items would take, from a sample of them, after a few to warm up."""
    chosen = random.Random(0).sample(items, min(sample, len(items)))
    work(chosen[:2])
    return spent(lambda: work(chosen)) * len(items) / len(chosen)


# A child starts with its parent's peak memory, so a small process stands between this one and the one that is timed.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{status} {time.perf_counter() - started} {used.ru_utime + used.ru_stime} {used.ru_maxrss}")
"""


def spent_in_python(*arguments: object, **env: str) -> dict[str, float]:
    """A new Python process's seconds by `CLOCK`, start-up included, and its peak memory."""
    command = [sys.executable, "-c", _WATCHER, *map(str, arguments)]
    status, wall, cpu, peak = subprocess.check_output(command, env=os.environ | env).split()
    if int(status):
        raise RuntimeError(f"{arguments} ended with status {int(status)}")
    megabytes = int(peak) >> (20 if sys.platform == "darwin" else 10)
    return {"seconds": float(wall if CLOCK == "wall" else cpu), "MB": megabytes}


def spent_by(*arguments: object, **env: str) -> dict[str, float]:
    """The same for a command of Dialotope's."""
    return spent_in_python("-m", "dialotope", *arguments, **env)
