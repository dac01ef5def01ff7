"""Input that was read to its end, so that bad input fails before any output, and can be gone through again."""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Any

import orjson

from ...modeling.progress import with_progress
from ..dialogue import Dialogue
from .options import ReadOptions
from .reading import Sources, read
from .scratch import scratch_faults
from .summary import one_summary


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing writes what a full disk has already refused
        file.close()


class Corpus:
    """Keeps its dialogues in a nameless scratch file, so memory stays flat."""

    def __init__(self, dialogues: Iterable[Dialogue]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self.dialogues = self.user_turns = 0
        self.splits: set[str | None] = set()
        digest = hashlib.sha256()
        with scratch_faults():
            for dialogue in dialogues:
                line = orjson.dumps(dialogue.to_json(), option=orjson.OPT_APPEND_NEWLINE)
                self._file.write(line)
                digest.update(line)
                self.dialogues += 1
                self.user_turns += len(dialogue.user_turns())
                self.splits.add(dialogue.split)
            self._file.flush()
        self.checksum = digest.hexdigest()[:16]

    def _lines(self) -> Iterator[bytes]:
        offset = 0
        for _ in range(self.dialogues):
            self._file.seek(offset)  # each pass keeps its own place
            line = self._file.readline()
            offset += len(line)
            yield line

    def __iter__(self) -> Iterator[Dialogue]:
        return (Dialogue.from_json(orjson.loads(line)) for line in self._lines())

    def at(self, positions: Container[int]) -> Iterator[tuple[int, Dialogue]]:
        """The dialogues at these positions, without parsing the others."""
        return (
            (at, Dialogue.from_json(orjson.loads(line))) for at, line in enumerate(self._lines()) if at in positions
        )

    def user_texts(self) -> Iterator[str]:
        return (turn.text for dialogue in self for _, turn in dialogue.user_turns())


Inputs = Sources | Iterable[Dialogue]


def as_corpus(
    inputs: Inputs, split: str | None = None, options: ReadOptions | None = None, *, or_whole: bool = False
) -> Corpus:
    """From paths, as `read` takes them, or from dialogues."""
    if isinstance(inputs, Corpus):
        return inputs
    items: Iterator[Any] = iter([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    first = next(items, None)
    rest = chain([] if first is None else [first], items)
    if isinstance(first, Dialogue):
        return Corpus(rest)
    with one_summary():  # whose line then comes after the bar
        return Corpus(with_progress(read(rest, split, options, or_whole=or_whole), "Reading", "dialogues"))
