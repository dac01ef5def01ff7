"""Text to the tagger's inputs: words, their pieces and shapes, and the features of each word type."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from .checkpoint import DialotopeProcessor
from .configuration_tagger import TOPOLOGICAL, TopologicalTaggerConfig
from .mlm_score import MlmScorer
from .topology import SHAPES, Features, WordTopology
from .words import Pieces, length_mask, padded, split_words, words_touched

WORD_SHAPES = 12
_CACHED_TYPES = 25_000  # 12 kB each
_VOCABULARY_FILE = "ambient_vocabulary.json"
Row = Mapping[str, Any]


@lru_cache(maxsize=1 << 16)
def _case(word: str) -> int:
    """Lower case, capitals, one capital, title case or a mixture, as 1 to 5; a word with no letters is 0."""
    if word.islower():
        return 1
    if word.isupper():
        return 2 if len(word) > 1 else 3
    if word.istitle():
        return 4
    return 5 if word != word.lower() else 0


def text_row(text: str, spans: Iterable[Sequence[Any]] | None = None) -> dict[str, Any]:
    """A text's `words`, `offsets` and `joined` (no space before); given spans, also `labels` and `slots`."""
    words, offsets = split_words(text)
    joined = [index > 0 and offsets[index - 1][1] == start for index, (start, _) in enumerate(offsets)]
    row: dict[str, Any] = {"words": words, "offsets": offsets, "joined": joined}
    if spans is not None:
        row["labels"] = [0] * len(words)
        row["slots"] = [""] * len(words)
        for start, end, slot in spans:
            covered = words_touched(offsets, start, end)
            for index in covered:
                row["labels"][index] = 1 if index == covered[0] else 2
                row["slots"][index] = slot
    return row


def cut(row: Row, start: int, end: int) -> dict[str, Any]:
    return {key: value[start:end] for key, value in row.items() if isinstance(value, list)}


class Window(NamedTuple):
    """Words that fit one pass."""

    row: Row
    origin: int  # where its first word lies among all words
    first: int  # from this word of its own up to `end`, its results count
    end: int
    pieces: int


class TaggerProcessor(DialotopeProcessor):
    """`processor(texts)` gives all that the tagger's `forward` needs; `processor(rows)` collates dataset rows.

    A row has a `text` (and `spans`), or `words` (and `labels`). The MLM branch needs `score_corpus` first.
    """

    config_class = TopologicalTaggerConfig
    config: TopologicalTaggerConfig

    def __init__(
        self,
        config: TopologicalTaggerConfig,
        tokenizer: PreTrainedTokenizerBase | None = None,
        topology: WordTopology | None = None,
    ) -> None:
        super().__init__(config, tokenizer)
        self.topology = topology or WordTopology(embedder=config.embedder, pinned=config.topology_fingerprint)
        self.mlm_scores: dict[str, float] | None = None
        self._kept: dict[str, Features] = {}
        self._recent: dict[str, Features] = {}

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(self.tokenizer)

    @cached_property
    def scorer(self) -> MlmScorer:
        return MlmScorer(self.config.mlm_model, device=self.topology.device, normalise=self.config.mlm_normalised)

    def move_to(self, device: torch.device) -> None:
        self.topology = self.topology.to(device)

    def word_pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's pieces, as the encoder reads them."""
        return self.pieces(map(str.lower, words) if self.config.lower_case else words)

    def score_corpus(self, texts: Iterable[str]) -> None:
        """MLM scores belong to a corpus, so they are a first pass over it. After that, batching changes nothing."""
        self.mlm_scores = self.scorer(texts)

    def keep_features(self, words: Sequence[str], features: Features) -> None:
        """Takes the topological features of lower-case words that were computed elsewhere."""
        self._kept.update(_by_word(words, features))

    def keep_words(self, words: Sequence[str]) -> None:
        """Computes the features that are not kept yet, and keeps them for good, as a training run needs."""
        if new := [word for word in words if word not in self._kept]:
            self.keep_features(new, self.topology(new))

    def word_features(self, words: Sequence[str]) -> list[Features]:
        """The topological features of lower-case words. Each type is computed once, and the latest are remembered."""
        known = {word: self._kept.get(word) or self._recent.get(word) for word in words}
        if new := [word for word, found in known.items() if found is None]:
            computed = _by_word(new, self.topology(new))
            remembered = self._recent if len(self._recent) <= _CACHED_TYPES else {}
            self._recent = computed | remembered  # a new dict, since other threads may be reading the old
            known |= computed
        return [known[word] or {} for word in words]

    def windows(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """Ranges of words that fit one pass. Neighbours share about a third of their words."""
        return self._ranges(self._sizes(words))

    def counted_windows(self, row: Row, origin: int = 0) -> list[Window]:
        """The windows of a text whose first word lies at `origin`. Where two overlap, each counts up to the middle."""
        sizes = self._sizes(row["words"])
        ranges = self._ranges(sizes)
        if len(ranges) == 1:
            return [Window(row, origin, 0, len(sizes), sum(sizes) + 2)]
        middles = [(left_end + right_start) // 2 for (_, left_end), (right_start, _) in pairwise(ranges)]
        seams = pairwise([0, *middles, len(sizes)])
        return [
            Window(cut(row, start, end), origin + start, first - start, last - start, sum(sizes[start:end]) + 2)
            for (start, end), (first, last) in zip(ranges, seams)
        ]

    def _sizes(self, words: Sequence[str]) -> list[int]:
        return [1] * len(words) if self.tokenizer is None else list(map(len, self.word_pieces(words)))

    def _ranges(self, sizes: list[int]) -> list[tuple[int, int]]:
        room = self.config.window - 2
        if sum(sizes) <= room:
            return [(0, len(sizes))] if sizes else []
        found = []
        start = 0
        while True:
            fitting = bisect_right(list(accumulate(sizes[start : start + room])), room)
            end = start + max(1, fitting)
            found.append((start, end))
            if end == len(sizes):
                return found
            start = end - (end - start) // 3

    def __call__(
        self, texts: str | Sequence[str | Row], branches: Sequence[str] | None = None, return_tensors: str = "pt"
    ) -> dict[str, torch.Tensor]:
        """A text longer than the window becomes several rows of the batch, in order."""
        if return_tensors != "pt":
            raise ValueError('the tagger takes torch tensors: return_tensors must be "pt"')
        rows = []
        for item in [texts] if isinstance(texts, str) else texts:
            row = _as_row(item)
            ranges = self.windows(row["words"])
            rows += [cut(row, *window) for window in ranges] if len(ranges) > 1 else [dict(row)]
        return self.collate(rows, branches)

    def collate(self, rows: Sequence[Row], branches: Sequence[str] | None = None) -> dict[str, torch.Tensor]:
        """Rows that each fit the window. A row's `types`, if any, stand for its words in feature look-ups."""
        needed = self.config.features(branches)
        batch = {"word_mask": length_mask([row["words"] or [""] for row in rows])}
        if "encoder" in needed:
            batch |= self._encoder_inputs(rows)
        if needed - {"encoder"}:
            batch |= self._feature_inputs(rows, needed)
        if any(row.get("labels") is not None for row in rows):
            batch["labels"] = padded([row.get("labels") or [-100] * len(row["words"]) for row in rows], -100)
        if self.config.slots and all("slots" in row for row in rows):
            index = {slot: number for number, slot in enumerate(self.config.slots)}
            batch["slot_ids"] = padded([[index.get(slot, -100) for slot in row["slots"]] for row in rows], -100)
        return batch

    def _encoder_inputs(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        all_ids, all_shapes, all_starts = [], [], []
        for row in rows:
            words = row["words"]
            ids, shapes, starts = [self.pieces.cls], [0], []
            unspaced = row.get("joined") or [False] * len(words)
            for word, pieces, joined in zip(words, self.word_pieces(words), unspaced):
                starts.append(len(ids))
                ids += pieces
                shapes += [_case(word) + 6 * joined] + [0] * (len(pieces) - 1)
            all_ids.append([*ids, self.pieces.sep])
            all_shapes.append([*shapes, 0])
            all_starts.append(starts)
        return {
            "input_ids": padded(all_ids, self.pieces.pad),
            "attention_mask": length_mask(all_ids),
            "shape_ids": padded(all_shapes),
            "word_starts": padded(all_starts),
        }

    def _feature_inputs(self, rows: Sequence[Row], needed: set[str]) -> dict[str, torch.Tensor]:
        index: dict[str, int] = {}  # each word type's number, in order of appearance
        ids = []
        for row in rows:
            types = row.get("types") or row["words"]
            ids.append([index.setdefault(word.lower(), len(index)) for word in types])
        inputs = {"type_ids": padded(ids)}
        if columns := [column for feature in needed & set(TOPOLOGICAL) for column in TOPOLOGICAL[feature]]:
            found = self.word_features(list(index))
            for name in columns:
                values = [features[name] for features in found] or [np.zeros(SHAPES[name], np.float32)]
                inputs[name] = torch.from_numpy(np.array(values))
        if "mlm" in needed:
            scores = self.mlm_scores or {}
            if missing := index.keys() - scores.keys():
                raise ValueError(f"no MLM score for {min(missing)!r}: call score_corpus on the whole corpus first")
            inputs["mlm"] = torch.tensor([scores[word] for word in index] or [0.0])[:, None]
        return inputs

    def _save(self, folder: Path, compact: bool) -> None:
        if self.config.features() & set(TOPOLOGICAL) and not compact:  # a compact checkpoint pins the default list
            (folder / _VOCABULARY_FILE).write_text(json.dumps(self.topology.vocabulary))

    def _load(self, path_of: Callable[[str], Path]) -> None:
        if self.config.features() & set(TOPOLOGICAL) and not self.config.base_checksum:
            vocabulary = json.loads(path_of(_VOCABULARY_FILE).read_text())
            self.topology = WordTopology(vocabulary, self.config.embedder, pinned=self.config.topology_fingerprint)


def _as_row(item: str | Row) -> Row:
    if isinstance(item, str):
        return text_row(item)
    if "words" in item:
        return item
    if item.get("spans") is None:
        return text_row(item["text"])
    return text_row(item["text"], [(span["start"], span["end"], span.get("slot")) for span in item["spans"]])


def _by_word(words: Sequence[str], features: Features) -> dict[str, Features]:
    return {word: {name: features[name][row] for name in SHAPES} for row, word in enumerate(words)}
