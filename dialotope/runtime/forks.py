"""Gives each core a copy of this process, for long work of which much is Python and so cannot be shared by threads."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Generic, TypeVar

from tqdm import TMonitor

from ..modeling.devices import chosen_device
from .processes import world_size

T = TypeVar("T")
R = TypeVar("R")
_MOST_FORKS = 8  # each takes memory of its own


def possible_forks() -> int:
    """How many copies may share the work, or 0 where a copy is unsafe or has no core to gain.

    A copy cannot use its parent's GPU, and would wait for ever for a lock that another thread held as it was made.
    """
    import torch

    threads = [thread for thread in threading.enumerate() if not isinstance(thread, TMonitor)]
    is_alone = threads == [threading.main_thread()] and world_size() == 1 and not multiprocessing.parent_process()
    is_safe = sys.platform == "linux" and is_alone and chosen_device().type == "cpu" and not torch.cuda.is_initialized()
    cores = torch.get_num_threads()
    return min(cores, _MOST_FORKS) if is_safe and cores > 1 else 0


class _Outcomes(Generic[T, R]):
    """A dataset whose keys are the items. An error is a value, since a loader would put a traceback in its message."""

    def __init__(self, work: Callable[[T], R]) -> None:
        self.work = work

    def __getitem__(self, item: T) -> R | Exception:
        try:
            return self.work(item)
        except Exception as error:
            return error


def forked_map(work: Callable[[T], R], items: Iterable[T], forks: int) -> Iterator[tuple[T, R]]:
    """Each item with its result, in order and a few items ahead. What `work` changes stays in the copies.

    Torch's loader gives each copy one thread, notices one that dies, and ends them all when this process ends.
    """
    import torch
    from torch.utils.data import DataLoader

    sent, kept = tee(items)
    outcomes = DataLoader(
        _Outcomes(work),  # type: ignore[arg-type, var-annotated]
        sampler=sent,
        batch_size=None,
        collate_fn=lambda outcome: outcome,
        num_workers=forks,
        multiprocessing_context="fork",
        worker_init_fn=lambda _: gc.freeze(),  # or the collector would copy every page that holds an object
        generator=torch.Generator(),  # which leaves the caller's random numbers as they were
    )
    for outcome, item in zip(outcomes, kept):
        if isinstance(outcome, Exception):
            raise outcome
        yield item, outcome
