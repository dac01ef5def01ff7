"""Clocks for the speed benchmarks.

With OMP_NUM_THREADS=1, `spent` and `spent_by` count CPU time, which other work on the machine hardly disturbs.
"""

import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CLOCK = "CPU time" if os.environ.get("OMP_NUM_THREADS") == "1" else "wall"
_WATCHER = Path(__file__).with_name("watcher.py")
_TURN = 20  # seconds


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


def _watched(arguments: Sequence[object], env: dict[str, str], **settings: Any) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", str(_WATCHER), *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, **settings)


def _figures(watcher: subprocess.Popen[bytes], paused: float = 0.0) -> dict[str, float]:
    status, wall, cpu, peak = watcher.communicate()[0].split()
    if int(status):
        raise RuntimeError(f"{watcher.args} ended with status {int(status)}")
    return {"seconds": float(wall) - paused if CLOCK == "wall" else float(cpu), "MB": int(peak) >> 20}


def spent_in_python(*arguments: object, **env: str) -> dict[str, float]:
    """A new Python process's seconds by `CLOCK`, start-up included, and its peak memory with its children's."""
    return _figures(_watched(arguments, env))


def spent_by(*arguments: object, **env: str) -> dict[str, float]:
    """The same for a command of Dialotope's."""
    return spent_in_python("-m", "dialotope", *arguments, **env)


def spent_in_turns(runs: dict[str, tuple[Sequence[object], dict[str, str]]]) -> dict[str, dict[str, float]]:
    """The same for long runs of Python, each with its arguments and environment, of which all but one stand still.

    A shared host's speed drifts by more over an hour than the runs differ, so they take short turns.
    """
    watchers: dict[str, subprocess.Popen[bytes]] = {}
    paused, stopped_at = dict.fromkeys(runs, 0.0), {}
    figures: dict[str, dict[str, float]] = {}
    try:
        while waiting := [name for name in runs if name not in figures]:
            for name in waiting:
                if name in watchers:
                    os.killpg(watchers[name].pid, signal.SIGCONT)
                    paused[name] += time.perf_counter() - stopped_at[name]
                else:
                    watchers[name] = _watched(*runs[name], process_group=0)
                try:
                    watchers[name].wait(_TURN)
                    figures[name] = _figures(watchers[name], paused[name])
                except subprocess.TimeoutExpired:
                    os.killpg(watchers[name].pid, signal.SIGSTOP)
                    stopped_at[name] = time.perf_counter()
    finally:
        for watcher in watchers.values():
            if watcher.poll() is None:
                os.killpg(watcher.pid, signal.SIGKILL)
    return {name: figures[name] for name in runs}
