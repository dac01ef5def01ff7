"""Shares work among the processes that `accelerate launch` or `torchrun` started. With one, it costs nothing."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..modeling.devices import chosen_device

if TYPE_CHECKING:
    from accelerate import PartialState

T = TypeVar("T")
R = TypeVar("R")


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def is_main() -> bool:
    return int(os.environ.get("RANK", "0")) == 0


def process_state() -> "PartialState":
    from accelerate import PartialState

    return PartialState(cpu=chosen_device().type == "cpu")


def shared_map(work: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]) -> list[R]:
    """`work(items)`, of which each process does its share. Every process gets every result, once and in order."""
    if world_size() == 1:
        return list(work(items))
    from accelerate.utils import gather_object

    state = process_state()
    start = len(items) * state.process_index // state.num_processes
    end = len(items) * (state.process_index + 1) // state.num_processes
    return gather_object(list(work(items[start:end])) if start < end else [])


def weighed_chunks(items: Iterable[T], size: int, weight: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of items, each of which ends as soon as it has `size` of `weight`."""
    chunk: list[T] = []
    total = 0
    for item in items:
        chunk.append(item)
        total += weight(item)
        if total >= size:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def shared_stream(
    work: Callable[[Sequence[T]], Sequence[R]], items: Iterable[T], size: int, weight: Callable[[T], int]
) -> Iterator[tuple[T, R]]:
    """Each item with its result, holding only about `size` of `weight` for each process at a time."""
    for chunk in weighed_chunks(items, size * world_size(), weight):
        yield from zip(chunk, shared_map(work, chunk))


def finish() -> None:
    """Without this, a process that exits early now and then aborts the others."""
    if world_size() > 1:
        state = process_state()
        state.wait_for_everyone()
        state.destroy_process_group()
