"""Runs Python with these arguments, and prints its status, wall seconds, CPU seconds and peak bytes.

A child starts with its parent's peak memory, so this small process stands between a benchmark and what it times.
"""

import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

_BETWEEN_SAMPLES = 2  # seconds


def _sample_family(parent: psutil.Process, totals: list[int]) -> None:
    """The system records the peak of the largest process alone. Here a page that several share counts once."""
    while True:
        time.sleep(_BETWEEN_SAMPLES)
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            if children := parent.children(recursive=True):
                totals.append(sum(own.memory_full_info().pss for own in (parent, *children)))


def main() -> None:
    started = time.perf_counter()
    timed = psutil.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    totals: list[int] = []
    if sys.platform == "linux":
        threading.Thread(target=_sample_family, args=(timed, totals), daemon=True).start()
    timed.communicate()
    seconds = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    largest = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(timed.returncode, seconds, used.ru_utime + used.ru_stime, max([largest, *totals]))


if __name__ == "__main__":
    main()
