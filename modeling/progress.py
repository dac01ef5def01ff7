"""Long work shows its progress on a terminal or in a notebook, and stays quiet in a pipe."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm.auto import tqdm

T = TypeVar("T")
_PATIENCE = 2  # seconds; work that is done by then shows nothing


def progress_bar(doing: str, total: int | None, unit: str, done: int = 0) -> tqdm:
    """Of several launched processes, only the first shows one."""
    is_first = os.environ.get("RANK", "0") == "0"
    hidden = None if is_first else True  # None leaves it to tqdm, which asks whether standard error is a terminal
    return tqdm(
        desc=doing,
        total=total,
        unit=unit,
        initial=done,
        delay=_PATIENCE,
        mininterval=0.5,
        leave=None,  # a bar that is drawn under another goes when it is done
        disable=hidden,
    )


def with_progress(items: Iterable[T], doing: str, units: str) -> Generator[T, None, None]:
    """The items, whose number is not known, counted as they are taken."""
    with progress_bar(doing, None, f" {units}") as bar:
        if bar.disable:
            yield from items
            return
        for item in items:
            yield item
            bar.update()


@contextmanager
def quiet_in_a_pipe() -> Iterator[None]:
    """The bars of transformers and the Hub client, which they draw anywhere, show only where ours would."""
    from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars  # type: ignore[attr-defined]
    from transformers.utils import logging

    is_forced = os.environ.get("HF_HUB_DISABLE_PROGRESS_BARS") == "0"
    hub_was_quiet = are_progress_bars_disabled()
    with progress_bar("", None, "") as probe:
        hide = probe.disable and logging.is_progress_bar_enabled() and not is_forced
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if hide:
            logging.enable_progress_bar()  # and with them the Hub client's
        if hide and hub_was_quiet:
            disable_progress_bars()
