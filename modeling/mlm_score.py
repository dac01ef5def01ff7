"""The masked-language-model score of a word in a corpus (Vukovic et al. 2022, 4.2)."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForMaskedLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from .devices import Device, chosen_device
from .inference import equal_batches, run_batches
from .progress import progress_bar
from .resources import has_bf16, load_encoder, public_model
from .words import split_words

MLM = "FacebookAI/roberta-base"
CONTEXTS = 10
_REACH = 100  # words on either side of the mask that the model sees
Occurrence = tuple[str, int]  # a text, and the index of a word in it


class _Masked(NamedTuple):
    ids: list[int]
    hidden: list[bool]  # the pieces of the word that is scored


class MlmScorer:
    """s(w) = 1 − p(w | the rest of the utterance), averaged over w's occurrences in a corpus. Case is ignored.

    A word of several pieces has all of them masked at once, and p is the product of their probabilities.
    `contexts=None` is the paper's exact score. Otherwise each word is scored on at most that many occurrences, drawn
    evenly from all of them once they are sorted by their neighbouring words. With `normalise`, the model reads each
    text as the paper's does: in lower case, with a space between words and punctuation ("i ' d like a hotel .").
    """

    def __init__(
        self,
        model: str = MLM,
        contexts: int | None = CONTEXTS,
        seed: int = 0,
        device: Device = None,
        normalise: bool = True,
    ) -> None:
        self.name = model
        self.contexts = contexts
        self.seed = seed
        self.normalise = normalise
        self.device = chosen_device(device)

    @cached_property
    def _model(self) -> PreTrainedModel:
        half = self.contexts is not None and has_bf16(self.device)
        return load_encoder(AutoModelForMaskedLM, self.name).to(self.device, torch.bfloat16 if half else torch.float32)

    @cached_property
    def _tokenizer(self) -> PreTrainedTokenizerBase:
        return AutoTokenizer.from_pretrained(public_model(self.name))

    def __call__(self, texts: Iterable[str]) -> dict[str, float]:
        """The table of each lower-case word's score."""
        chosen = self.sample(texts)
        distinct = list(dict.fromkeys(occurrence for occurrences in chosen.values() for occurrence in occurrences))
        scores = dict(zip(distinct, self.score(distinct).tolist()))
        return {word: float(np.mean([scores[o] for o in occurrences])) for word, occurrences in chosen.items()}

    def sample(self, texts: Iterable[str]) -> dict[str, list[Occurrence]]:
        found: dict[str, list[tuple[tuple[str, ...], str, int]]] = defaultdict(list)
        for text in texts:
            words = ["", "", *(word.lower() for word in split_words(text)[0]), "", ""]
            for at in range(2, len(words) - 2):
                neighbours = (words[at - 1], words[at + 1], words[at - 2], words[at + 2])
                found[words[at]].append((neighbours, text, at - 2))
        chosen = {}
        for word, occurrences in found.items():
            occurrences.sort()
            if self.contexts is not None and len(occurrences) > self.contexts:
                stride = len(occurrences) / self.contexts
                offset = random.Random(f"{self.seed} {word}").random()
                occurrences = [occurrences[int((step + offset) * stride)] for step in range(self.contexts)]
            chosen[word] = [(text, index) for _, text, index in occurrences]
        return chosen

    def score(self, occurrences: Sequence[Occurrence]) -> NDArray[np.float32]:
        """1 − p for each occurrence. The vocabulary head runs only at the masks."""
        split = cache(split_words)  # a long text has many occurrences
        rows = [self._masked(*self._context(text, *split(text), index)) for text, index in occurrences]
        batches = equal_batches(((len(row.ids), None) for row in rows), self.device)
        model = self._model
        scores = np.empty(len(rows), np.float32)
        (head,) = (child for child in model.children() if child is not model.base_model)
        with progress_bar("MLM scores", len(rows), "word") as bar:

            def fill(batch: list[int]) -> None:
                ids = torch.tensor([rows[index].ids for index in batch], device=self.device)
                masked = torch.tensor([rows[index].hidden for index in batch], device=self.device)
                states = model.base_model(ids.masked_fill(masked, self._tokenizer.mask_token_id))[0]
                surprise = torch.zeros(ids.shape, device=self.device)
                logits = head(states[masked]).float()
                surprise[masked] = torch.nn.functional.cross_entropy(logits, ids[masked], reduction="none")
                scores[batch] = (1 - (-surprise.sum(1)).exp()).cpu().numpy()
                bar.update(len(batch))

            run_batches(fill, batches, self.device)
        return scores

    def _masked(self, context: str, start: int, end: int) -> _Masked:
        encoding = self._tokenizer.backend_tokenizer.encode(context)
        ids = encoding.ids
        hidden = [first < end and start < last for first, last in encoding.offsets]
        limit = self._model.config.max_position_embeddings - 4
        if len(ids) <= limit:
            return _Masked(ids, hidden)
        centre = hidden.index(True) if any(hidden) else 0
        first = max(1, min(centre - limit // 2, len(ids) - 1 - limit))
        kept = [0, *range(first, first + limit), len(ids) - 1]
        return _Masked([ids[at] for at in kept], [hidden[at] for at in kept])

    def _context(self, text: str, words: list[str], offsets: list[tuple[int, int]], index: int) -> tuple[str, int, int]:
        """The text that the model reads around a word, and the word's start and end in it."""
        first = max(index - _REACH, 0)
        last = min(index + _REACH, len(words) - 1)
        if self.normalise:
            lowered = [word.lower() for word in words[first : last + 1]]
            start = sum(len(word) + 1 for word in lowered[: index - first])
            return " ".join(lowered), start, start + len(lowered[index - first])
        left = offsets[first][0]
        start, end = offsets[index]
        return text[left : offsets[last][1]], start - left, end - left
