"""Finds the mentions of terms in dialogues, each with its vector."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ..datasets_scripts.dialogue import SYSTEM, Dialogue
from ..modeling.pipeline_terms import Tagged, Term, TermExtractionPipeline
from ..modeling.schema import Example
from ..privacy.details import Detail, Details, hidden, placeholder
from ..privacy.masker import Masker
from ..runtime.loading import pipeline
from .judges import Judges
from .similarity import Context, Place, Similarity, question

_STORED = torch.float8_e4m3fn  # vectors take most of the memory of a long run, and cosines hardly notice
_EXAMPLE_REACH = 150
_ECHO_REACH, _ECHO_LENGTH = 8, 600  # turns after a mention, and characters of each, in which it may be said back
_BETWEEN_ITEMS = re.compile(r"(?: ?[,/;] ?(?:and )?| (?:and|&|plus) )(?:(?:an?|some) )?", re.IGNORECASE)


class Mention(NamedTuple):
    dialogue: int  # its position in the corpus
    turn: int
    start: int
    end: int
    score: float
    value: str
    text: str  # the whole turn
    question: str
    private: str = ""  # the kind of private detail that it is, if it is one; its value is then a placeholder
    echoed: bool = False  # the system says it back, as it does with what it has taken down


class Reading(NamedTuple):
    """The mentions in some dialogues. The first four fields have an entry for each, in order of place."""

    places: list[Place]
    scores: list[float]
    private: list[str]
    parts: torch.Tensor  # their `Context`
    details: list[Details]  # for each dialogue


Found = tuple[list[Mention], NDArray[np.uint8]]


def gathered(found: Iterable[Found]) -> tuple[list[Mention], torch.Tensor]:
    """The mentions of all dialogues, and a row for each."""
    mentions, packed = [], bytearray()
    spellings: dict[str, str] = {}  # each is held once
    for number, (own, vectors) in enumerate(found):
        for mention in own:
            mentions.append(mention._replace(dialogue=number, value=spellings.setdefault(mention.value, mention.value)))
        packed += vectors.tobytes()
    if not packed:
        return mentions, torch.zeros(0, 1)
    return mentions, torch.frombuffer(packed, dtype=_STORED).view(len(mentions), -1)


def are_listed(first: Mention, second: Mention) -> bool:
    """Whether the second is the next item of a list."""
    return first[:2] == second[:2] and _BETWEEN_ITEMS.fullmatch(first.text[first.end : second.start]) is not None


def example(mention: Mention) -> Example:
    """The mention in its turn, of which a very long one gives only the surrounding words."""
    left = max(0, mention.start - _EXAMPLE_REACH)
    text = mention.text[left : mention.end + _EXAMPLE_REACH]
    return Example(text, mention.start - left, mention.end - left, mention.question[-2 * _EXAMPLE_REACH :])


def _with_details(text: str, terms: list[Term], details: list[Detail]) -> list[tuple[int, int, float, str]]:
    """The start, end, score and private kind of each mention in a turn."""
    shown = hidden(text, details)
    plain = [term for term in terms if shown[term["start"] : term["end"]] == term["text"]]
    found = [(term["start"], term["end"], term["score"], "") for term in plain]
    return sorted(found + [(start, end, 1.0, kind) for start, end, kind in details])


def _is_echoed(value: str, dialogue: Dialogue, turn: int) -> bool:
    later = dialogue.turns[turn + 1 : turn + 1 + _ECHO_REACH]
    said = value.lower()
    return any(own.speaker == SYSTEM and said in own.text[:_ECHO_LENGTH].lower() for own in later)


class MentionFinder:
    """The similarity was trained on the shipped tagger's states, so with another tagger that one still gives them."""

    def __init__(
        self,
        tagger: TermExtractionPipeline,
        mode: str,
        states_from: TermExtractionPipeline | None = None,
        similarity: Similarity | None = None,
    ) -> None:
        self.tagger, self.mode = tagger, mode
        self.encoder = states_from or pipeline("term-extraction")
        self.similarity = similarity or Similarity.load()
        self.context = Context(self.encoder, self.similarity.rarity)

    @cached_property
    def judges(self) -> Judges:
        return Judges.load()

    @cached_property
    def masker(self) -> Masker:
        return Masker(self.encoder)

    def read(self, dialogues: Sequence[Dialogue], private: bool = True) -> Reading:
        """With `private`, each private detail in a user's turn is a mention, in place of the terms that touch it."""
        texts = [turn.text for dialogue in dialogues for _, turn in dialogue.user_turns()]
        encoded, terms = self._tag(texts)
        details = self.masker.details(dialogues, encoded) if private else [[[] for _ in d.turns] for d in dialogues]
        places, scores, kinds, states = [], [], [], []
        for at, dialogue in enumerate(dialogues):
            for index, turn in dialogue.user_turns():
                for start, end, score, kind in _with_details(turn.text, terms[turn.text], details[at][index]):
                    places.append(Place(at, index, start, end))
                    scores.append(score)
                    kinds.append(kind)
                    states.append(encoded.vector(turn.text, start, end))
        return Reading(places, scores, kinds, self.describe(dialogues, places, np.array(states)), details)

    def _tag(self, texts: list[str]) -> tuple[Tagged, dict[str, list[Term]]]:
        """The encoder's states and each text's terms, from one pass where that can give both."""
        config = self.tagger.model.config
        if self.tagger is self.encoder and "encoder" in config.features(list(config.mode(self.mode))):
            encoded = self.encoder.encode(texts, self.mode)
            return encoded, self.tagger.terms(encoded, self.mode)
        return self.encoder.encode(texts), dict(zip(texts, self.tagger(texts, mode=self.mode)))

    def parts(self, dialogues: Sequence[Dialogue]) -> tuple[list[Place], list[float], torch.Tensor]:
        """The tagger's mentions, their scores and their `Context`."""
        reading = self.read(dialogues, private=False)
        return reading.places, reading.scores, reading.parts

    def describe(
        self, dialogues: Sequence[Dialogue], places: Sequence[Place], states: NDArray[np.float32] | None = None
    ) -> torch.Tensor:
        if not places:
            return torch.zeros(0, *self.similarity.mean.shape)
        if states is None:
            states = self.encoder.span_vectors(
                [(dialogues[d].turns[t].text, start, end) for d, t, start, end in places]
            )
        return self.context(dialogues, places, torch.from_numpy(states))

    def __call__(self, dialogues: Sequence[Dialogue], mask: bool) -> list[Found]:
        """For each dialogue, its mentions (with 0 for their `dialogue`) and their vectors' bytes."""
        reading = self.read(dialogues, private=mask)
        vectors = self.similarity(reading.parts).to(_STORED).view(torch.uint8).numpy()
        mentions: list[list[Mention]] = [[] for _ in dialogues]
        for (at, index, start, end), score, kind in zip(reading.places, reading.scores, reading.private):
            own, details = mentions[at], reading.details[at]
            if own and own[-1].turn == index:
                text, asked = own[-1].text, own[-1].question
            else:
                text, asked = hidden(dialogues[at].turns[index].text, details[index]), question(dialogues[at], index)
                asked = asked and hidden(asked, details[index - 1])
            value = placeholder(kind) if kind else text[start:end]
            own.append(
                Mention(0, index, start, end, score, value, text, asked, kind, _is_echoed(value, dialogues[at], index))
            )
        ends = np.cumsum([len(own) for own in mentions])
        return list(zip(mentions, np.split(vectors, ends[:-1])))
