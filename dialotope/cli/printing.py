"""Results go to standard output; progress and messages go to standard error."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from ..runtime.processes import is_main


def printable(text: str) -> str:
    """Users' text never carries control codes to a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def print_lines(records: Iterable[Any]) -> None:
    for record in records:
        if is_main():
            sys.stdout.buffer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def say(message: str) -> None:
    _what_was_read.flush()
    _print(message)


def say_written(names: Sequence[str], folder: str) -> None:
    say(f"Wrote {', '.join(names)} to {folder}.")
    if any(".new." in name for name in names):
        say("Files that you edited were kept; their new versions have .new in their names.")


def _print(message: str) -> None:
    if is_main():
        print(printable(message), file=sys.stderr)


class _HeldLines(logging.Handler):
    """A person sees a line at once. A program gets it with the next message, so that a failure is one message."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())
        if sys.stderr.isatty():
            self.flush()

    def flush(self) -> None:
        while self.lines:
            _print(self.lines.pop(0))


_what_was_read = _HeldLines()


@contextmanager
def saying_what_is_read() -> Iterator[None]:
    """Prints the readers' summary line, whichever command reads."""
    logger = logging.getLogger("dialotope.read")
    level, propagates = logger.level, logger.propagate
    logger.addHandler(_what_was_read)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
        _what_was_read.flush()
    finally:
        _what_was_read.lines.clear()
        logger.removeHandler(_what_was_read)
        logger.setLevel(level)
        logger.propagate = propagates
