"""The `term-extraction` pipeline: raw text in, terms at exact offsets out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .configuration_tagger import TOPOLOGICAL, Mode
from .inference import equal_batches, run_batches
from .pipeline_base import WholeBatchPipeline
from .processing_tagger import cut, text_row
from .spans import Spans, calibrated, likely_spans, tagged_spans

Term = dict[str, Any]
_CHUNK_CHARACTERS = 400_000


@dataclass
class Tagged:
    """Texts on their way through the pipeline. The arrays run over all their words, end to end."""

    texts: list[str]
    rows: list[dict[str, Any]]
    bounds: list[int]  # each text's first word, and then the total
    branches: list[str] = field(default_factory=list)
    logits: Any = None  # (words, branches, 3)
    boundaries: Any = None  # (words + 1, branches, 2)
    states: Any = None  # (words, hidden), if asked for

    def vector(self, text: int, start: int, end: int) -> NDArray[np.float32]:
        """The mean of the encoder's states over the words that these characters of a text touch."""
        inside = [at for at, (first, last) in enumerate(self.rows[text]["offsets"]) if first < end and start < last]
        return self.states[self.bounds[text] :][inside].sum(0) / max(len(inside), 1)

    def spans(self, branch: str, least: float | None) -> Spans:
        at = self.branches.index(branch)
        starts, goes_on = self.boundaries[:-1, at, 0], self.boundaries[:, at, 1]
        if least is not None:
            return likely_spans(starts, goes_on, least)
        opens_text = np.zeros(len(goes_on), bool)
        opens_text[self.bounds] = True
        return tagged_spans(self.logits[:, at].argmax(-1), opens_text[:-1], starts, goes_on)


class TermExtractionPipeline(WholeBatchPipeline):
    """
    >>> pipeline("a table at Nando's")
    [{'text': "Nando's", 'start': 11, 'end': 18, 'score': 0.72}]

    A list of texts gives a list of lists, and an iterator gives an iterator. `mode` is "balanced", "recall" (whose
    terms may overlap) or another of the config's modes. `vectors=True` adds the encoder's `vector` for each term.
    """

    def _sanitize_parameters(self, mode: str | None = None, vectors: bool | None = None) -> tuple[Any, Any, Any]:
        if mode is not None:
            self.model.config.mode(mode)
        given = {name: value for name, value in (("mode", mode), ("vectors", vectors)) if value is not None}
        return {}, given, {}

    def __call__(self, inputs: str | Iterable[str], batch_size: int | None = None, **kwargs: Any) -> Any:
        """`batch_size` bounds the texts that are taken at a time; results never depend on it."""
        settings = self._forward_params | self._sanitize_parameters(**kwargs)[1]
        if isinstance(inputs, str):
            return next(self._stream([inputs], None, **settings))
        results = self._stream(inputs, batch_size, **settings)
        return results if isinstance(inputs, Iterator) else list(results)

    def _stream(self, texts: Iterable[str], most: int | None, mode: str = "balanced", vectors: bool = False) -> Any:
        united = self.model.config.mode(mode)
        for chunk in _chunks(texts, most):
            distinct = list(dict.fromkeys(chunk))
            tagged = self._forward(self.preprocess(distinct), list(united), vectors)
            terms = dict(zip(distinct, self.postprocess(tagged, united, overlap=mode != "balanced")))
            yield from ([dict(term) for term in terms[text]] for text in chunk)

    def span_vectors(self, spans: Sequence[tuple[str, int, int]]) -> NDArray[np.float32]:
        """(n, hidden): the `vector` that each (text, start, end) would have as a term."""
        texts = {text: index for index, text in enumerate(dict.fromkeys(text for text, _, _ in spans))}
        contextual = [branch for branch in self.model.config.branches if "encoder" in branch.split("+")]
        tagged = self._forward(self.preprocess(list(texts)), contextual, vectors=True)
        found = [tagged.vector(texts[text], start, end) for text, start, end in spans]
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
        windows = list(self._windows(tagged))
        tagged.branches = branches
        tagged.logits = np.zeros((total, len(branches), 3), np.float32)
        tagged.boundaries = np.zeros((total + 1, len(branches), 2), np.float32)
        outputs = {"branch_logits": tagged.logits, "boundaries": tagged.boundaries}
        if vectors:
            tagged.states = outputs["word_states"] = np.zeros(
                (total, self.model.config.encoder_config.hidden_size), "f"
            )

        def fill(batch: list[int]) -> None:
            inputs = self.on_device(self.processor.collate([windows[index][0] for index in batch], branches))
            result = self.engine(**inputs, branches=branches, output_word_states=vectors)
            for name, target in outputs.items():
                for index, values in zip(batch, result[name].float().cpu().numpy()):
                    _, origin, first, end = windows[index]
                    target[origin + first : origin + end] = values[first:end]

        def length(words: list[str]) -> int:
            return sum(map(len, self.processor.pieces(words))) + 2 if "encoder" in needed else len(words)

        run_batches(
            fill, equal_batches(((length(row["words"]), None) for row, *_ in windows), self.device), self.device
        )
        tagged.boundaries[tagged.bounds, :, 1] = 0  # no term goes on from one text into the next
        return tagged

    def _windows(self, tagged: Tagged) -> Iterator[tuple[dict[str, Any], int, int, int]]:
        """Each window, where it lies in the arrays, and its words that count: an overlap is split down the middle."""
        for row, origin in zip(tagged.rows, tagged.bounds):
            ranges = self.processor.windows(row["words"])
            seams = [0, *((left[1] + right[0]) // 2 for left, right in pairwise(ranges)), len(row["words"])]
            for (start, end), first, last in zip(ranges, seams, seams[1:]):
                yield cut(row, start, end) if len(ranges) > 1 else row, origin + start, first - start, last - start

    def postprocess(self, tagged: Tagged, united: Mode, overlap: bool = True) -> list[list[Term]]:
        scores: dict[tuple[int, int], float] = {}
        for branch, least in united.items():
            firsts, lasts, probabilities = tagged.spans(branch, least)
            scaled = calibrated(probabilities, *self.model.config.calibration.get(branch, ()))
            for span, score in zip(zip(firsts.tolist(), lasts.tolist()), scaled.tolist()):
                scores[span] = max(score, scores.get(span, 0.0))
        spans = sorted(scores if overlap else _apart(scores, tagged.bounds[-1]))
        terms: list[list[Term]] = [[] for _ in tagged.texts]
        for (first, last), at in zip(spans, np.searchsorted(tagged.bounds, [s[0] for s in spans], "right") - 1):
            offsets, origin = tagged.rows[at]["offsets"], tagged.bounds[at]
            start, end = offsets[first - origin][0], offsets[last - origin][1]
            term = {
                "text": tagged.texts[at][start:end],
                "start": start,
                "end": end,
                "score": round(scores[first, last], 4),
            }
            if any(map(str.isalnum, term["text"])):
                terms[at].append(
                    term if tagged.states is None else term | {"vector": tagged.states[first : last + 1].mean(0)}
                )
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
