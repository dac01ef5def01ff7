"""Gives a dialogue one of an ontology's intents, by the likeness of its request to the intents' examples."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ..modeling.names import spoken
from ..modeling.schema import Intent
from .findings import Request
from .requests import Opening, gist
from .sentences import SentenceEncoder

_NEAREST = 12  # examples of an intent that a request is compared with, so that two merged intents keep both senses
_LEAST = (0.35, 0.55)  # the similarity that a request needs, for an intent with varied examples and with like ones
_OF_TIGHTNESS = 0.62  # between those, it is this share of the similarity that near examples have to their mean
_IDENTICAL = 0.995  # a request that is one of an intent's examples has that intent
_FEW = 5  # fewer examples say nothing of how an intent varies
_CLOSE_CALL = 0.1  # where two intents are within this, the system's replies count too
_REPLIES = 0.7


class IntentMatcher:
    """An intent with few examples or none is also known by its name and description."""

    def __init__(self, intents: Sequence[Intent], encoder: SentenceEncoder) -> None:
        self.names = [intent.name for intent in intents]
        self.encoder = encoder
        texts = [self._texts(intent) for intent in intents]
        vectors = encoder([text for own in texts for text in own])
        self.examples = vectors.split([len(own) for own in texts]) if texts else ()
        self.least = torch.tensor([self._least(own) for own in self.examples])

    @staticmethod
    def _texts(intent: Intent) -> list[str]:
        texts = [gist(example) for example in intent.examples]
        if len(texts) < _FEW:
            texts += [text for text in (spoken(intent.name), intent.description) if text]
        return texts or [intent.name]

    @staticmethod
    def _least(examples: Tensor) -> float:
        if len(examples) < _FEW + 2:
            return _LEAST[0]
        nearest = (examples @ examples.T).topk(min(_NEAREST, len(examples))).indices
        tightness = examples[nearest].mean(1).norm(dim=1).mean()
        return float((_OF_TIGHTNESS * tightness).clamp(*_LEAST))

    def _likeness(self, vectors: Tensor) -> Tensor:
        """(requests, intents): the cosine with the mean of each intent's nearest examples."""
        columns = []
        for examples in self.examples:
            cosines = vectors @ examples.T
            nearest = cosines.topk(min(_NEAREST, len(examples))).indices
            chosen = torch.zeros_like(cosines).scatter_(1, nearest, 1.0)
            lengths = ((chosen @ (examples @ examples.T)) * chosen).sum(1).sqrt()
            is_example = cosines.amax(1) > _IDENTICAL
            columns.append(torch.where(is_example, 1.0, (cosines * chosen).sum(1) / lengths))
        return torch.stack(columns, 1)

    def _with_replies(self, openings: Sequence[Opening], vectors: Tensor, likeness: Tensor) -> Tensor:
        """`likeness`, in which the rows that the request leaves open are read again with the system's replies."""
        best = likeness.topk(min(2, len(self.names)))
        close = best.values[:, 0] - best.values[:, 1:].sum(1) < _CLOSE_CALL
        unsure = close | (best.values[:, 0] < self.least[best.indices[:, 0]])
        unsure &= best.values[:, 0] < 1
        rows = [row for row in unsure.nonzero().flatten().tolist() if openings[row].replies]
        replies = self.encoder([openings[row].replies for row in rows])
        likeness[rows] = self._likeness(functional.normalize(vectors[rows] + _REPLIES * replies))
        return likeness

    def __call__(self, openings: Sequence[Opening | None]) -> list[Request]:
        stated = [opening for opening in openings if opening]
        if not stated or not self.names:
            return [Request(opening.turn if opening else None, None, 0.0) for opening in openings]
        vectors = self.encoder([gist(opening.text) for opening in stated])
        fits, numbers = self._with_replies(stated, vectors, self._likeness(vectors)).max(1)
        enough = fits >= self.least[numbers]
        matched = (
            Request(opening.turn, self.names[number] if fitting else None, round(fit, 3))
            for opening, number, fit, fitting in zip(stated, numbers.tolist(), fits.tolist(), enough.tolist())
        )
        return [next(matched) if opening else Request(None, None, 0.0) for opening in openings]
