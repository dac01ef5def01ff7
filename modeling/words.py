"""Splits text into words at exact offsets, and words into an encoder's pieces."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from tokenizers import Tokenizer

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# A run of letters and digits, in which 17:30 and 2.5 stay whole; any other visible character stands alone.
_WORD = re.compile(r"(?:[^\W_]++|[\u0300-\u036f]|(?<=\d)[.:](?=\d))+|[^\s\u200b-\u200f\u2060\ufe0f\ufeff]")
_TYPED = str.maketrans("‘’“”–—", "''\"\"--")  # what a word processor made of the keys that were typed
_MOST_PIECES = 24  # no word needs more; a longer run of characters is represented by its start
_CACHED_WORDS = 200_000


def split_words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The words of a text, and the start and end of each."""
    offsets = [match.span() for match in _WORD.finditer(text)]
    return [text[start:end] for start, end in offsets], offsets


def words_touched(offsets: Sequence[tuple[int, int]], start: int, end: int) -> range:
    """The words that have any of the characters from `start` up to `end`."""
    return range(bisect_right(offsets, start, key=itemgetter(1)), bisect_left(offsets, end, key=itemgetter(0)))


def word_runs(value: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last word of each run of `words` that spells the value, in any case."""
    wanted, said = split_words(value.lower())[0], [word.lower() for word in words]
    starts = (at for at in range(len(said)) if wanted and said[at : at + len(wanted)] == wanted)
    return [(at, at + len(wanted) - 1) for at in starts]


def stands_in(value: str, text: str) -> bool:
    """Whether the value's words stand in a row in the text, as "23" does in "23 people"."""
    return bool(word_runs(value, split_words(text)[0]))


class Pieces:
    """Tokenises each word type once."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase") -> None:
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.no_truncation()
        self.cls, self.sep, self.pad = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id
        self.unknown, self.mask = tokenizer.unk_token_id, tokenizer.mask_token_id
        self._known: dict[str, list[int]] = {}

    def __call__(self, words: Iterable[str]) -> list[list[int]]:
        """The pieces of each word, as it is written after a space. Every word gets at least one."""
        if len(self._known) > _CACHED_WORDS:
            self._known = {}
        known = self._known
        return [known.get(word) or known.setdefault(word, self._encode(word)) for word in words]

    def _encode(self, word: str) -> list[int]:
        text = " " + unicodedata.normalize("NFKC", word).translate(_TYPED).encode(errors="replace").decode()
        return self._backend.encode(text, add_special_tokens=False).ids[:_MOST_PIECES] or [self.unknown]


def padded(rows: Sequence[Sequence[int]], fill: int = 0, width: int = 0) -> torch.Tensor:
    """Rows of unequal length as one (rows, longest) tensor of integers."""
    array = np.full((len(rows), max(width, 1, *map(len, rows))), fill, dtype=np.int64)
    for target, row in zip(array, rows):
        target[: len(row)] = row
    return torch.from_numpy(array)


def length_mask(rows: Sequence[Sequence[Any]], width: int = 0) -> torch.Tensor:
    """(rows, longest): 1 where `padded` has content."""
    lengths = [len(row) for row in rows]
    return (torch.arange(max(width, 1, *lengths)) < torch.tensor(lengths)[:, None]).long()
