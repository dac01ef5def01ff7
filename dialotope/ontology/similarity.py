"""A vector for each mention, such that mentions of one slot lie close: by what is said, its role, and the topic."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from ..datasets_scripts.dialogue import SYSTEM, Dialogue
from ..modeling.pipeline_terms import TermExtractionPipeline
from ..modeling.words import split_words

WEIGHTS = Path(__file__).parents[1] / "shipped" / "mentions" / "similarity.safetensors"
PARTS = ("state", "value", "left", "right", "question", "utterance", "topic")
# A mention's vector is these views end to end. All but the first are a part's principal axes.
_SIZES = {"trained": 96, "state": 160, "value": 64, "left": 32, "right": 32, "question": 48, "topic": 80}
_SHARES = {"trained": 1.4, "state": 1.4, "value": 0.15, "left": 0.05, "right": 0.03, "question": 0.05, "topic": 0.45}
_EARLIER, _LATER, _REACH = 0.8, 0.55, 12  # how a turn's weight in the topic fades with its distance
_QUESTION_WORDS = 16
Rows = TypeVar("Rows", Tensor, NDArray[np.float64])


class Place(NamedTuple):
    """A mention in a list of dialogues."""

    dialogue: int
    turn: int
    start: int
    end: int


class Context:
    """Describes a mention's surroundings as bags of the tagger's word embeddings, which needs no encoder pass."""

    def __init__(self, tagger: TermExtractionPipeline, rarity: Tensor) -> None:
        self.embeddings = functional.normalize(
            tagger.model.encoder.get_input_embeddings().weight.detach().float().cpu()
        )
        self.pieces, self.rarity = tagger.processor.pieces, rarity
        self._unspaced_ids = lru_cache(maxsize=1 << 16)(self._tokenised)

    def _tokenised(self, unspaced: str) -> list[int]:
        return list(chain.from_iterable(self.pieces(split_words(unspaced)[0])))

    def _ids(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self._unspaced_ids, text.split())))

    def _bags(self, bags: Sequence[Sequence[int]], power: float) -> Tensor:
        ids = torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64))
        offsets = torch.tensor([0, *map(len, bags)]).cumsum(0)[:-1]
        return functional.embedding_bag(
            ids, self.embeddings, offsets, mode="sum", per_sample_weights=self.rarity[ids] ** power
        )

    def phrases(self, texts: Sequence[str]) -> Tensor:
        return functional.normalize(self._bags(list(map(self._ids, texts)), 0.0))

    def __call__(self, dialogues: Sequence[Dialogue], places: Sequence[Place], states: Tensor) -> Tensor:
        """(mentions, parts, size), each part of length one or zero. `states` are the encoder's for the mentions."""
        ids = lru_cache(maxsize=4096)(self._ids)
        spans: dict[tuple[int, int], list[Place]] = {}
        for place in places:
            spans.setdefault(place[:2], []).append(place)
        rows: dict[tuple[int, int], int] = {}
        frames: list[list[int]] = []  # each turn without its terms
        entries: list[tuple[int, int, float]] = []
        bags: dict[str, list[list[int]]] = {name: [] for name in ("value", "left", "right", "question")}
        for number, (at, index) in enumerate(spans):
            turns = dialogues[at].turns
            for other in range(max(0, index - _REACH), min(len(turns), index + _REACH // 3 + 1)):
                if (at, other) not in rows:
                    rows[at, other] = len(frames)
                    frames.append(ids(_without(turns[other].text, spans.get((at, other), ()))))
                weight = _EARLIER ** (index - other) if other <= index else _LATER ** (other - index)
                entries.append((number, rows[at, other], weight))
        for at, index, start, end in places:
            text, asked = dialogues[at].turns[index].text, question(dialogues[at], index)
            bags["value"].append(ids(text[start:end]))
            left, right = ids(text[max(0, start - 40) : start]), ids(text[end : end + 40])
            bags["left"].append(left[-3:] + left[-1:] * 2)  # the nearest piece counts most
            bags["right"].append(right[:2] + right[:1])
            bags["question"].append(ids(asked)[-_QUESTION_WORDS:])
        frame_vectors = self._bags(frames, 1.0)
        targets, sources, weights = map(torch.tensor, zip(*entries))
        offsets = torch.searchsorted(targets, torch.arange(len(spans)))
        topics = functional.embedding_bag(sources, frame_vectors, offsets, mode="sum", per_sample_weights=weights)
        numbers = {turn: number for number, turn in enumerate(spans)}
        parts = {name: self._bags(found, 0.3 * (name == "question")) for name, found in bags.items()}
        parts |= {"state": states, "utterance": frame_vectors[[rows[place[:2]] for place in places]]}
        parts["topic"] = topics[[numbers[place[:2]] for place in places]]
        return functional.normalize(torch.stack([parts[name] for name in PARTS], 1), dim=-1)


def question(dialogue: Dialogue, turn: int) -> str:
    return dialogue.turns[turn - 1].text if turn and dialogue.turns[turn - 1].speaker == SYSTEM else ""


def _without(text: str, spans: Sequence[Place]) -> str:
    edges = [0, *(edge for span in sorted(spans) for edge in (span.start, span.end)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))


def views(vectors: Rows) -> dict[str, Rows]:
    """The columns of mentions' vectors that each view takes."""
    ends = accumulate(_SIZES.values())
    return {name: vectors[:, end - size : end] for (name, size), end in zip(_SIZES.items(), ends)}


class Similarity(nn.Module):
    """A trained view of a mention, beside plain views that keep what training never had to tell apart."""

    rarity: Tensor
    mean: Tensor
    axes: Tensor

    def __init__(self, vocabulary: int, size: int) -> None:
        super().__init__()
        self.network = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(len(PARTS) * size, 384), nn.GELU(), nn.Linear(384, _SIZES["trained"])
        )
        self.register_buffer("rarity", torch.ones(vocabulary))  # a piece's weight in a bag
        self.register_buffer("mean", torch.zeros(len(PARTS), size))
        self.register_buffer("axes", torch.zeros(len(PARTS), size, max(_SIZES.values())))  # the leading one last

    def centred(self, parts: Tensor) -> Tensor:
        return (parts - self.mean).mul_(parts.any(-1, keepdim=True))

    def trained_view(self, centred: Tensor) -> Tensor:
        return functional.normalize(self.network(centred.flatten(1) * 8))

    def forward(self, parts: Tensor) -> Tensor:
        """(mentions, size) of length one."""
        centred = self.centred(parts)
        found = {"trained": self.trained_view(centred)}
        for name, size in list(_SIZES.items())[1:]:
            found[name] = functional.normalize(centred[:, PARTS.index(name)] @ self.axes[PARTS.index(name), :, -size:])
        return functional.normalize(torch.cat([found[name] * _SHARES[name] ** 0.5 for name in _SIZES], 1))

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> "Similarity":
        weights = load_file(path)
        model = cls(len(weights["rarity"]), weights["mean"].shape[1])
        model.load_state_dict(weights)
        return model.eval().requires_grad_(False)
