"""Picks one split from the inputs, and refuses to give every split in its place."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..dialogue import SPLITS, Dialogue, InputError
from .releases import MULTIWOZ_ID
from .sources import is_archive

ALL = "all"
_RELEASE_FILE = "data.json"  # MultiWOZ's, which holds all of its splits


class MissingSplit(InputError):
    """The input cannot supply the split that was asked for."""


class SplitChoice:
    """Sees every dialogue of one input, and says which to keep."""

    def __init__(self, source: str, split: str | None) -> None:
        if split not in (*SPLITS, ALL, None):
            raise InputError(f"unknown split {split!r}; choose train, dev, test or all")
        self.source, self.wanted = source, SPLITS.get(split or "")
        self.found: set[str | None] = set()
        self.is_named_so = False  # as test.csv is

    def meet_file(self, named: str | None) -> None:
        self.is_named_so |= named == self.wanted

    def passes_over(self, split: str | None) -> bool:
        """Whether a shard of this split need not be parsed."""
        if self.wanted is None or split in (self.wanted, None):
            return False
        self.found.add(split)
        return True

    def keeps(self, dialogue: Dialogue, file_name: str) -> bool:
        if self.wanted is None:
            return True
        if dialogue.split is None and file_name.startswith(_RELEASE_FILE) and re.fullmatch(MULTIWOZ_ID, dialogue.id):
            raise MissingSplit(
                f"{self.source} does not say which dialogues are in the {self.wanted} split. Put MultiWOZ 2.1's "
                "valListFile and testListFile beside its data.json, or pass --split all"
            )
        self.found.add(dialogue.split)
        return dialogue.split in (self.wanted, None)


def check_supplied(choices: Sequence[SplitChoice], or_whole: bool) -> None:
    """An input with no splits is read whole beside one that has the split, or with `or_whole`."""
    if not choices or (wanted := choices[0].wanted) is None:
        return
    for choice in choices:
        if choice.found and not choice.found & {wanted, None}:
            others = ", ".join(sorted(map(str, choice.found)))
            raise MissingSplit(f"{choice.source} has no {wanted} split, only {others}; pass --split")
    if not or_whole and not any(wanted in choice.found or choice.is_named_so for choice in choices):
        raise MissingSplit(f"{choices[0].source} has no {wanted} split, nor any other; leave out --split")


def pick_split(dialogues: Iterable[Dialogue], source: str, split: str, or_whole: bool) -> list[Dialogue]:
    """As `read` picks, from dialogues that have been read already."""
    choice, path = SplitChoice(source, split), Path(source)
    choice.meet_file(SPLITS.get(path.name.partition(".")[0].lower()))
    may_hold_release = is_archive(path.name) or (path.is_dir() and any(path.rglob(f"{_RELEASE_FILE}*")))
    file_name = _RELEASE_FILE if may_hold_release else path.name
    kept = [dialogue for dialogue in dialogues if choice.keeps(dialogue, file_name)]
    check_supplied([choice], or_whole)
    return kept
