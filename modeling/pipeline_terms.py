"""The `term-extraction` pipeline: raw text in, terms at exact offsets out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .configuration_tagger import TOPOLOGICAL, Mode
from .inference import equal_batches, run_batches
from .modeling_tagger import TopologicalTagger
from .pipeline_base import WholeBatchPipeline
from .processing_tagger import TaggerProcessor, text_row
from .spans import Spans, calibrated, likely_spans, tagged_spans
from .term_edges import mend_edges
from .words import words_touched

Term = dict[str, Any]
_CHUNK_CHARACTERS = 400_000
_THINNING_BATCH = 3  # a batch that early exits will thin out starts this many times as large


def _nothing() -> NDArray[np.float32]:
    return np.zeros(0, np.float32)


@dataclass
class Tagged:
    """Texts on their way through the pipeline. The arrays run over all their words, end to end."""

    texts: list[str]
    rows: list[dict[str, Any]]
    bounds: list[int]  # each text's first word, and then the total
    branches: list[str] = field(default_factory=list)
    logits: NDArray[np.float32] = field(default_factory=_nothing)  # (words, branches, 3)
    boundaries: NDArray[np.float32] = field(default_factory=_nothing)  # (words + 1, branches, 2)
    states: NDArray[np.float32] = field(default_factory=_nothing)  # (words, hidden), if asked for

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.texts)}

    def word_states(self, text: str) -> NDArray[np.float32]:
        """(words, hidden): the encoder's states for one of the texts."""
        number = self.numbers[text]
        return self.states[self.bounds[number] : self.bounds[number + 1]]

    def vector(self, text: str, start: int, end: int) -> NDArray[np.float32]:
        """The mean of the encoder's states over the words that these characters of a text touch."""
        words = words_touched(self.rows[self.numbers[text]]["offsets"], start, end)
        return self.word_states(text)[words.start : words.stop].sum(0) / max(len(words), 1)

    def spans(self, branch: str, least: float | None) -> Spans:
        at = self.branches.index(branch)
        starts, goes_on = self.boundaries[:-1, at, 0], self.boundaries[:, at, 1]
        if least is not None:
            starts, goes_on = starts.copy(), goes_on.copy()
            for text, row, (first, end) in zip(self.texts, self.rows, pairwise(self.bounds)):
                mend_edges(text, row["offsets"], starts[first:end], goes_on[first:end])
            return likely_spans(starts, goes_on, least)
        opens_text = np.zeros(len(goes_on), bool)
        opens_text[self.bounds] = True
        return tagged_spans(self.logits[:, at].argmax(-1), opens_text[:-1], starts, goes_on)


class TermExtractionPipeline(WholeBatchPipeline):
    """
    >>> pipeline("a table at Nando's")
    [{'text': "Nando's", 'start': 11, 'end': 18, 'score': 0.69}]

    A list of texts gives a list of lists, and an iterator gives an iterator. `mode` is "balanced", "recall" (whose
    terms may overlap) or another of the config's modes. `vectors=True` adds the encoder's `vector` for each term.
    A pipeline made with `early_exit=False` takes every text through all of the encoder's layers.
    """

    model: TopologicalTagger
    processor: TaggerProcessor

    def __init__(self, model: TopologicalTagger, *args: Any, early_exit: bool = True, **kwargs: Any) -> None:
        super().__init__(model, *args, **kwargs)
        self.early_exit = early_exit and bool(model.config.exits)

    def _sanitize_parameters(
        self, mode: str | None = None, vectors: bool | None = None
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if mode is not None:
            self.model.config.mode(mode)
        given = {name: value for name, value in (("mode", mode), ("vectors", vectors)) if value is not None}
        return {}, given, {}

    def __call__(self, inputs: str | Iterable[str], batch_size: int | None = None, **kwargs: Any) -> Any:
        """`batch_size` bounds the texts that are taken at a time; results never depend on it."""
        _, given, _ = self._sanitize_parameters(**kwargs)
        settings = self._forward_params | given
        if isinstance(inputs, str):
            return next(self._stream([inputs], None, **settings))
        return self.shaped_like(inputs, self._stream(inputs, self.batch_limit(batch_size), **settings))

    def _stream(
        self, texts: Iterable[str], most: int | None, mode: str = "balanced", vectors: bool = False
    ) -> Iterator[list[Term]]:
        branches = list(self.model.config.mode(mode))
        for chunk in _chunks(texts, most):
            terms = self.terms(self.tagged(chunk, branches, vectors), mode, vectors)
            for text in chunk:
                yield [dict(term) for term in terms[text]]

    def tagged(self, texts: Iterable[str], branches: list[str], vectors: bool = False) -> Tagged:
        """What the branches make of each distinct text, ready for `postprocess`."""
        return self._forward(self.preprocess(list(dict.fromkeys(texts))), branches, vectors)

    def encode(self, texts: Iterable[str], mode: str | None = None) -> Tagged:
        """The encoder's states for the texts' words. Given a `mode`, the same pass serves for its `terms`."""
        config = self.model.config
        contextual = [branch for branch in config.branches if "encoder" in branch.split("+")]
        branches = list(config.mode(mode)) if mode else contextual
        return self.tagged(texts, branches, vectors=True)

    def terms(self, tagged: Tagged, mode: str, vectors: bool = False) -> dict[str, list[Term]]:
        """The terms of each text."""
        found = self.postprocess(tagged, self.model.config.mode(mode), overlap=mode != "balanced", vectors=vectors)
        return dict(zip(tagged.texts, found))

    def span_vectors(self, spans: Sequence[tuple[str, int, int]]) -> NDArray[np.float32]:
        """(n, hidden): the `vector` that each (text, start, end) would have as a term."""
        tagged = self.encode(text for text, _, _ in spans)
        found = [tagged.vector(*span) for span in spans]
        return np.array(found, np.float32).reshape(len(spans), tagged.states.shape[1])

    def preprocess(self, texts: list[str]) -> Tagged:
        rows = [text_row(text) for text in texts]
        return Tagged(texts, rows, [0, *accumulate(len(row["words"]) for row in rows)])

    def _forward(self, tagged: Tagged, branches: list[str], vectors: bool = False) -> Tagged:
        needed, total = self.model.config.features(branches), tagged.bounds[-1]
        if vectors and "encoder" not in needed:
            raise ValueError("term vectors need a mode with an encoder branch")
        if needed & set(TOPOLOGICAL):  # one large batch of new words is much faster than many small ones
            self.processor.word_features([word.lower() for row in tagged.rows for word in row["words"]])
        windows = [
            window
            for row, origin in zip(tagged.rows, tagged.bounds)
            for window in self.processor.counted_windows(row, origin)
        ]
        tagged.branches = branches
        tagged.logits = np.zeros((total, len(branches), 3), np.float32)
        tagged.boundaries = np.zeros((total + 1, len(branches), 2), np.float32)
        outputs = {"branch_logits": tagged.logits, "boundaries": tagged.boundaries}
        if vectors:
            tagged.states = np.zeros((total, self.model.config.encoder_config.hidden_size), np.float32)
            outputs["word_states"] = tagged.states

        def fill(batch: list[int]) -> None:
            inputs = self.on_device(self.processor.collate([windows[index].row for index in batch], branches))
            result = self.engine(**inputs, branches=branches, output_word_states=vectors, early_exit=self.early_exit)
            for name, target in outputs.items():
                for index, values in zip(batch, result[name].float().cpu().numpy()):
                    _, origin, first, end, _ = windows[index]
                    target[origin + first : origin + end] = values[first:end]

        shapes = [(window.pieces if "encoder" in needed else len(window.row["words"]), None) for window in windows]
        thinning = self.early_exit and needed == {"encoder"} and not vectors
        batches = equal_batches(shapes, self.device, scale=_THINNING_BATCH if thinning else 1)
        run_batches(fill, batches, self.device)
        tagged.boundaries[tagged.bounds, :, 1] = 0  # no term goes on from one text into the next
        return tagged

    def postprocess(
        self, tagged: Tagged, united: Mode, overlap: bool = True, vectors: bool = False
    ) -> list[list[Term]]:
        scores: dict[tuple[int, int], float] = {}
        for branch, least in united.items():
            firsts, lasts, probabilities = tagged.spans(branch, least)
            scaled = calibrated(probabilities, *self.model.config.calibration.get(branch, ()))
            for span, score in zip(zip(firsts.tolist(), lasts.tolist()), scaled.tolist()):
                scores[span] = max(score, scores.get(span, 0.0))
        spans = sorted(scores if overlap else _apart(scores, tagged.bounds[-1]))
        owners = np.searchsorted(tagged.bounds, [first for first, _ in spans], side="right") - 1
        terms: list[list[Term]] = [[] for _ in tagged.texts]
        for (first, last), at in zip(spans, owners):
            offsets, origin = tagged.rows[at]["offsets"], tagged.bounds[at]
            start, end = offsets[first - origin][0], offsets[last - origin][1]
            said = tagged.texts[at][start:end]
            if any(map(str.isalnum, said)):
                term = {"text": said, "start": start, "end": end, "score": round(scores[first, last], 4)}
                if vectors:
                    term["vector"] = tagged.states[first : last + 1].mean(0)
                terms[at].append(term)
        return terms


def _apart(scores: dict[tuple[int, int], float], words: int) -> Iterator[tuple[int, int]]:
    """The best spans that do not overlap."""
    taken: NDArray[np.bool_] = np.zeros(words, bool)
    for first, last in sorted(scores, key=scores.__getitem__, reverse=True):
        if not taken[first : last + 1].any():
            taken[first : last + 1] = True
            yield first, last


def _chunks(texts: Iterable[str], most: int | None) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"each input must be a string, not {type(text).__name__}")
        chunk.append(text)
        size += len(text) + 1
        if size >= _CHUNK_CHARACTERS or len(chunk) == most:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
