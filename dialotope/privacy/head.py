"""The model that tells private words from others, by the words and the turns around them.

It reads the states that the shipped tagger's encoder gave the users' turns, so it costs no second pass. Agents' turns,
which the tagger never reads, have their words' embeddings alone.
"""

import math
import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from wordfreq import get_frequency_dict

from ..datasets_scripts.dialogue import USER, Dialogue
from ..modeling.inference import cpu_has
from ..modeling.pipeline_terms import Tagged
from ..modeling.processing_tagger import text_row
from ..modeling.words import Pieces
from .details import KINDS

WEIGHTS = Path(__file__).parents[1] / "shipped" / "privacy" / "head.safetensors"
_SIZE = 96
_ROW_BITS = 4  # the leading ones, which are kept when a number of rows is rounded up
_EARLIER = 3  # turns before its own that a word is told of, beside the agent's latest
_PLACES = torch.tensor([1, 2, 3, 5, 9, 17])  # buckets of a word's distance from either end of its turn
_FORMS, _FORM_VALUES = 10, 16
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"19[2-9]\d|200\d", r"20[1-4]\d", r"0\d+", r"[1-9]|1[0-2]", r"1[3-9]|2\d|3[01]", r"\d+00", r"\d+",
        r"\d+[.:]\d\d", r"\d+(?:st|nd|rd|th)", r"[^\W\d]+\d+", r"\d+[^\W\d]+", r"[\w.:]*\d[\w.:]*", r"[a-z]+", r"\w+",
    )
]  # fmt: skip
_SORTS = [re.compile(sort) for sort in (r"\d", r"[a-z]", r"(?<=.)[A-Z]", r"[!#$%&*_@+^]")]
_INNER_SIGN = re.compile(r"[\W_]")
_SIGNS, _PUNCTUATION = "-/.'’@_:,#", "\"'“”(),.?:;"


def commonness(word: str) -> float:
    """Zipf's scale: 7 for "the", 4 for "tulip", and 0 for what English does not have."""
    return math.log10(get_frequency_dict("en").get(word.lower(), 1e-9)) + 9


def fingerprint(word: str) -> int:
    """A number that is the same in any case, and with or without accents."""
    return zlib.crc32(unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore")) >> 1


class _Word(NamedTuple):
    text: str
    fingerprint: int
    form: tuple[int, ...]  # what its embedding does not say of it, as rows of a table


@lru_cache(maxsize=1 << 16)
def _words(unspaced: str) -> tuple[_Word, ...]:
    """The words of a run of characters between spaces. Each is told of the whole run, as "Fido" is of "Fido#99"."""
    row = text_row(unspaced)
    run = _run_form(unspaced)
    found = []
    for word, joined in zip(row["words"], row["joined"]):
        values = enumerate([*_word_form(word, joined), *run])
        rows = tuple(form * _FORM_VALUES + min(value, _FORM_VALUES - 1) for form, value in values)
        found.append(_Word(word, fingerprint(word), rows))
    return tuple(found)


def _word_form(word: str, joined: bool) -> tuple[int, ...]:
    cases = (word.islower(), word.istitle(), word.isupper(), word != word.lower(), True)
    shape = next((number for number, shape in enumerate(_SHAPES) if shape.fullmatch(word.lower())), len(_SHAPES))
    return cases.index(True), joined, len(word), sum(map(str.isdigit, word)), shape, int(2 * commonness(word))


def _run_form(unspaced: str) -> tuple[int, ...]:
    run = unspaced.strip(_PUNCTUATION)
    mixture = sum(bool(sort.search(run)) << bit for bit, sort in enumerate(_SORTS))
    sign = _INNER_SIGN.search(run)
    return mixture, _SIGNS.find(sign[0]) + 2 if sign else 0, len(run) // 2, sum(map(str.isdigit, run))


class _Types(dict[str, list[int]]):
    """For each run of characters between spaces, the numbers of its words' types."""

    def __init__(self) -> None:
        self.numbers: dict[_Word, int] = {}

    def __missing__(self, unspaced: str) -> list[int]:
        own = self[unspaced] = [self.numbers.setdefault(word, len(self.numbers)) for word in _words(unspaced)]
        return own


class Page(NamedTuple):
    """The words of some dialogues, end to end."""

    pieces: Tensor  # of each word type, end to end
    first_pieces: Tensor  # (types,): where each type begins in `pieces`
    forms: Tensor  # (types, forms)
    fingerprints: Tensor  # (types,)
    types: Tensor  # (words,)
    lengths: Tensor  # (turns,): in words
    by_user: Tensor  # (turns,)
    around: Tensor  # (turns, 5): the turns that lead up to each, and the next, counted from 1; 0 for none

    @classmethod
    def of(cls, dialogues: Sequence[Dialogue], pieces: Pieces) -> Self:
        known = _Types()
        types: list[int] = []
        lengths, by_user, around = [], [], []
        for dialogue in dialogues:
            before, asked = [0] * _EARLIER, 0
            for number, turn in enumerate(dialogue.turns, 1):
                own = list(chain.from_iterable(map(known.__getitem__, turn.text.split())))
                types += own
                lengths.append(len(own))
                by_user.append(turn.speaker == USER)
                around.append([asked, *before, len(lengths) + 1 if number < len(dialogue.turns) else 0])
                before = [len(lengths), *before[:-1]]
                asked = asked if turn.speaker == USER else len(lengths)
        split = pieces(word.text for word in known.numbers)
        return cls(
            pieces=_integers(list(chain.from_iterable(split))),
            first_pieces=_integers([0, *map(len, split)]).cumsum(0)[:-1],
            forms=_integers([word.form for word in known.numbers]),
            fingerprints=_integers([word.fingerprint for word in known.numbers]),
            types=_integers(types),
            lengths=_integers(lengths),
            by_user=_integers(by_user).bool(),
            around=_integers(around),
        )


def users_states(dialogues: Sequence[Dialogue], encoded: Tagged) -> Tensor:
    """(users' words, hidden), in the order of their page."""
    states = [encoded.word_states(turn.text) for dialogue in dialogues for _, turn in dialogue.user_turns()]
    return torch.from_numpy(np.concatenate([encoded.states[:0], *states]))


def fast_precision() -> torch.autocast:
    """The head is trained and run in 16 bits, on processors where that is faster."""
    return torch.autocast("cpu", torch.bfloat16, enabled=cpu_has("avx512_bf16"))


def _integers(values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
    return torch.from_numpy(np.array(values, np.int64))


class _Linear(nn.Linear):
    """Rounds the number of rows up to one of a few.

    In 16 bits torch makes a kernel for each shape and keeps it, so pages of ever new sizes would take hundreds of MB.
    """

    def forward(self, rows: Tensor) -> Tensor:  # (n, size)
        step = 1 << max(0, len(rows).bit_length() - _ROW_BITS)
        return super().forward(functional.pad(rows, (0, 0, 0, -len(rows) % step)))[: len(rows)]


class Neighbours(nn.Module):
    """A residual convolution over each word and the two that stand `reach` away in its turn."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(_SIZE)
        self.mix = _Linear(3 * _SIZE, _SIZE)

    def forward(self, words: Tensor, from_start: Tensor, from_end: Tensor) -> Tensor:  # (words, size), (words,) twice
        own, absent = torch.arange(len(words)), len(words)
        left = torch.where(from_start >= self.reach, own - self.reach, absent)
        right = torch.where(from_end >= self.reach, own + self.reach, absent)
        rows = functional.pad(self.norm(words), (0, 0, 0, 1))
        window = rows.index_select(0, torch.stack([left, own, right], 1).flatten()).view(len(words), -1)
        return words + self.mix(window).relu_()


class NameLists(nn.Module):
    """Tells which lists of given names and surnames hold a word, since the encoder has no piece for most names."""

    fingerprints: Tensor  # (names,), in order
    lists: Tensor  # (names,): a bit for each list

    def __init__(self, fingerprints: Tensor, lists: Tensor) -> None:
        super().__init__()
        self.register_buffer("fingerprints", fingerprints.int())
        self.register_buffer("lists", lists.byte())
        self.vectors = nn.Embedding(int(lists.max()) + 1, _SIZE, padding_idx=0)

    def forward(self, fingerprints: Tensor) -> Tensor:  # (types,) to (types, size)
        return self.vectors(self._lists_of(fingerprints))

    def __contains__(self, word: str) -> bool:
        return bool(self._lists_of(torch.tensor([fingerprint(word)])))

    def _lists_of(self, fingerprints: Tensor) -> Tensor:
        at = torch.searchsorted(self.fingerprints, fingerprints.int()).clamp_max(len(self.lists) - 1)
        return self.lists[at].long() * (self.fingerprints[at] == fingerprints)


class PrivacyHead(nn.Module):
    def __init__(self, hidden: int, names: NameLists) -> None:
        super().__init__()
        self.names = names
        self.spelling = nn.Sequential(_Linear(2 * hidden, 2 * _SIZE), nn.ReLU(), _Linear(2 * _SIZE, _SIZE))
        self.forms = nn.EmbeddingBag(_FORMS * _FORM_VALUES, _SIZE)
        self.blend = nn.Sequential(nn.LayerNorm(_SIZE), _Linear(_SIZE, _SIZE), nn.ReLU(), _Linear(_SIZE, _SIZE))
        self.places = nn.Embedding(2 * (len(_PLACES) + 1) ** 2, _SIZE)
        self.states = _Linear(hidden, _SIZE)
        self.within = nn.ModuleList([Neighbours(1), Neighbours(2)])
        self.context = nn.Sequential(_Linear((3 + _EARLIER) * _SIZE, 2 * _SIZE), nn.ReLU(), _Linear(2 * _SIZE, _SIZE))
        self.after = nn.ModuleList([Neighbours(3), Neighbours(1)])
        self.kinds = _Linear(_SIZE, 1 + len(KINDS))
        nn.init.normal_(self.places.weight, std=0.1)

    def forward(self, page: Page, embeddings: Tensor, states: Tensor) -> Tensor:
        """(words, 1 + kinds) logits, the first for an ordinary word.

        `embeddings` is the encoder's (pieces, hidden) table, and `states` its (users' words, hidden) output.
        """
        turns = torch.repeat_interleave(page.lengths)
        first_words = page.lengths.cumsum(0) - page.lengths
        every_word = torch.arange(len(turns))
        from_start = every_word - first_words[turns]
        from_end = page.lengths[turns] - 1 - from_start
        by_user = page.by_user[turns]

        words = self._types(page, embeddings).index_select(0, page.types)
        words = words + self.places(_place(by_user, from_start, from_end))
        words = words.index_add(0, every_word[by_user], self.states(states).to(words.dtype))
        for layer in self.within:
            words = layer(words, from_start, from_end)

        gists = functional.layer_norm(functional.embedding_bag(every_word, words, first_words, mode="max"), (_SIZE,))
        around = functional.embedding(page.around, functional.pad(gists, (0, 0, 1, 0))).flatten(1)
        words = words + self.context(torch.cat([gists, around], 1)).index_select(0, turns)
        for layer in self.after:
            words = layer(words, from_start, from_end)
        return self.kinds(words)

    def _types(self, page: Page, embeddings: Tensor) -> Tensor:
        """(types, size). In training, some words are known by their form alone, as new words will be."""
        first = embeddings[page.pieces[page.first_pieces]]
        mean = functional.embedding_bag(page.pieces, embeddings, page.first_pieces)
        both = functional.layer_norm(torch.cat([first, mean], 1), (2 * first.shape[1],))
        spelling = self.spelling(functional.dropout(both, 0.15, self.training))
        names = self.names(page.fingerprints)
        types = self._sometimes(spelling, 0.95) + self._sometimes(names, 0.85) + self.forms(page.forms)
        return types + self.blend(types)

    def _sometimes(self, rows: Tensor, share: float) -> Tensor:
        """In training, only a share of the rows."""
        return rows * (torch.rand(len(rows), 1) < share) if self.training else rows

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> Self:
        weights = load_file(path)
        names = NameLists(weights["names.fingerprints"], weights["names.lists"])
        head = cls(hidden=weights["states.weight"].shape[1], names=names)
        head.load_state_dict(weights)
        return head.eval().requires_grad_(False)


def _place(by_user: Tensor, from_start: Tensor, from_end: Tensor) -> Tensor:
    buckets = len(_PLACES) + 1
    start, end = (torch.bucketize(distance, _PLACES, right=True) for distance in (from_start, from_end))
    return (by_user * buckets + start) * buckets + end
