"""Places a mention in one of an ontology's slots, by the slots' values, kinds, examples and questions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..datasets_scripts.dialogue import SYSTEM, USER, Dialogue, Turn
from ..datasets_scripts.labels import split_slot
from ..modeling.kinds import KINDS as SLOT_KINDS
from ..modeling.kinds import can_be, value_kind
from ..modeling.names import spoken, spoken_domain
from ..modeling.schema import Example, Ontology, Slot
from ..modeling.values import value_key
from ..privacy.cues import slot_kind
from ..privacy.details import KINDS, placeholder
from .cues import FROM, TO, cue
from .evidence import Floats
from .masks import has_mask, shown_values
from .mentions import MentionFinder
from .phrases import asking, keywords
from .similarity import Place

_LEAST = 0.55  # the score that a mention needs for some slot
_NEAREST = 4  # examples whose similarity is averaged
_LISTED = 0.08  # added where a slot lists the mention's value
_OPPOSITE = 0.4  # taken off where the mention follows from and the slot's examples follow to, or the reverse
_SAME_UNIT = 0.3  # added where a number counts the same thing as in all of the slot's examples
_SAME_QUESTION = 0.3  # added where the system asked what it asks in the slot's examples
_NAMED = 0.25  # added where a slot with no example is named in the question or beside the mention
_NO_EXAMPLE = 0.35  # the similarity to a slot that has no example to compare with
_TWINS = 0.3  # the share of their values that two slots have in common if only a role tells them apart
_MADE_UP = 12  # examples that are made from the values of a slot which has none
Flags = NDArray[np.bool_]


class Said(NamedTuple):
    """A mention in its turn."""

    text: str
    start: int
    end: int
    question: str
    private: str = ""  # the kind of private detail that it is

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]


def _own_name(slot: Slot) -> str:
    return spoken(split_slot(slot.name)[1])


def _private_kinds(slot: Slot) -> set[str]:
    """The kinds of detail that a sensitive slot holds, by its examples or else by its name."""
    if not slot.sensitive:
        return set()
    shown = {example.value for example in slot.examples}
    by_examples = {kind for kind in KINDS if placeholder(kind) in shown}
    return by_examples or {slot_kind(slot.name)} - {""}


def _visible_examples(slot: Slot) -> list[Example]:
    """Those that show a value. With none, the slot's values stand in, each as the answer to its name."""
    if examples := [example for example in slot.examples if not has_mask(example.value)]:
        return examples
    name = _own_name(slot)
    lead = next((f"{role} " for role in (FROM, TO) if name.startswith(f"{role} ")), "")
    question = f"Which {name}, for the {spoken_domain(slot.domain)}?" if slot.domain else f"Which {name}?"
    values = [value.text for value in shown_values(slot)][:_MADE_UP]
    return [Example(lead + value, len(lead), len(lead + value), question) for value in values]


class _Questions:
    """How much a question is like those of each slot's examples, by their words."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self.size = len(slots)
        shares: dict[str, Floats] = defaultdict(lambda: np.zeros(len(slots)))
        for number, slot in enumerate(slots):
            for example in slot.examples:
                for word in keywords(asking(example.question)):
                    shares[word][number] += 1 / len(slot.examples)
        self.rarity = {word: 1 / math.sqrt(np.count_nonzero(own)) for word, own in shares.items()}
        weighted = {word: own * self.rarity[word] for word, own in shares.items()}
        lengths = np.sqrt(sum(own**2 for own in weighted.values())).clip(min=0.5)
        self.profiles = {word: own / lengths for word, own in weighted.items()}

    def __call__(self, question: str) -> Floats:
        asked = sorted(keywords(asking(question)))
        length = math.hypot(*(self.rarity.get(word, 0.5) for word in asked))
        known = (self.profiles[word] * self.rarity[word] / length for word in asked if word in self.profiles)
        return sum(known, np.zeros(self.size))


class SlotMatcher:
    def __init__(self, ontology: Ontology, finder: MentionFinder) -> None:
        self.slots, self.ignored = ontology.slots, ontology.ignored_keys()
        self.listed: dict[str, list[int]] = defaultdict(list)  # for a value's key, its slots
        self.typed: set[str] = set()  # the keys of values that a person added
        for number, slot in enumerate(self.slots):
            shown = shown_values(slot)
            for key in replace(slot, values=shown).spellings():
                self.listed[key].append(number)
            added = [value for value in shown if not value.count]
            self.typed.update(replace(slot, values=added).spellings())
        examples = list(map(_visible_examples, self.slots))
        self.has_examples = np.array([any(not has_mask(e.value) for e in slot.examples) for slot in self.slots], bool)
        self.names = [keywords(_own_name(slot)) or {_own_name(slot)} for slot in self.slots]
        self.kinds = np.array([slot.kind for slot in self.slots], object)
        self.closed = np.array([slot.closed for slot in self.slots], bool)
        self.private = list(map(_private_kinds, self.slots))
        self.questions = _Questions(self.slots)
        self.twins = self._twins()
        self.cues = self._cue_shares(examples)
        self.examples = self._vectors(examples, finder)

    def _twins(self) -> Flags:
        """(slots, slots): whether two have much the same values."""
        shared = np.zeros((len(self.slots), len(self.slots)))
        for listing in self.listed.values():
            shared[np.ix_(listing, listing)] += 1
        sizes = np.diag(shared).clip(min=1)
        return shared >= _TWINS * np.minimum.outer(sizes, sizes)

    def _cue_shares(self, examples: list[list[Example]]) -> dict[str, Floats]:
        """For each cue, its share of each slot's examples."""
        shares = {role: np.zeros(len(self.slots)) for role in (FROM, TO)}
        for number, own in enumerate(examples):
            for example in own:
                if found := cue(example.text, example.start, example.end, example.question):
                    shares.setdefault(found, np.zeros(len(self.slots)))[number] += 1 / len(own)
        return shares

    @staticmethod
    def _vectors(examples: list[list[Example]], finder: MentionFinder) -> Sequence[Tensor]:
        flat = [example for own in examples for example in own]
        dialogues = [Dialogue("", [Turn(SYSTEM, example.question), Turn(USER, example.text)]) for example in flat]
        places = [Place(at, 1, example.start, example.end) for at, example in enumerate(flat)]
        vectors = finder.similarity(finder.describe(dialogues, places))
        return vectors.split([len(own) for own in examples]) if examples else ()

    def likeness(self, vectors: Tensor) -> Floats:
        """(mentions, slots): the mean similarity to each slot's nearest examples."""
        likeness = torch.full((len(vectors), len(self.slots)), _NO_EXAMPLE)
        for number, own in enumerate(self.examples):
            if len(own):
                likeness[:, number] = (vectors @ own.T).topk(min(_NEAREST, len(own))).values.mean(1)
        return likeness.double().numpy()

    def _by_context(self, said: Said) -> Floats:
        """What the question and the neighbouring words add to each slot's score."""
        scores = _SAME_QUESTION * self.questions(said.question)
        role = cue(said.text, said.start, said.end, said.question)
        if role in (FROM, TO):
            scores -= _OPPOSITE * (self.cues[TO if role == FROM else FROM] > self.cues[role] + 0.2)
        elif role in self.cues:
            scores += _SAME_UNIT * self.cues[role]
        return scores if self.has_examples.all() else scores + self._by_name(said)

    def _by_name(self, said: Said) -> Floats:
        """What the slots with no example gain from being named nearby, and from having the value's kind."""
        near = keywords(f"{asking(said.question)} {said.text[max(0, said.start - 30) : said.end + 15]}")
        named = np.array([len(near & name) / len(name) for name in self.names])
        return _NAMED * (named + (self.kinds == value_kind(said.value))) * ~self.has_examples

    def _allowed(self, said: Said, listing: list[int]) -> Flags:
        """A listed value goes to a slot that lists it or to a twin of one, and a new one where its kind fits."""
        fitting = [kind for kind in SLOT_KINDS if can_be(said.value, kind)]
        takes_new = np.isin(self.kinds, fitting) & ~self.closed
        if not listing:
            return takes_new
        allowed = self.twins[listing].any(0) & takes_new & (value_key(said.value) not in self.typed)
        allowed[listing] = True
        return allowed

    def __call__(self, said: Said, likeness: Floats) -> int | None:
        """The slot's number. A mention that is like no slot, as after its own was deleted, gets none."""
        key = value_key(said.value)
        if not self.slots or key in self.ignored or has_mask(said.value):
            return None
        listing = self.listed.get(key, [])
        scores = likeness + self._by_context(said)
        scores[listing] += _LISTED
        own_kind = np.array([said.private in kinds for kinds in self.private])
        if own_kind.any() and key not in self.typed:
            return int(np.where(own_kind, scores, -np.inf).argmax())
        allowed = self._allowed(said, listing)
        if said.private and not listing and any(self.private):  # its slot was deleted: it is no ordinary value
            allowed &= [slot.sensitive and not kinds for slot, kinds in zip(self.slots, self.private)]
        best = int(np.where(allowed, scores, -np.inf).argmax())
        sure = key in self.typed or not self.has_examples[listing].all()
        score = scores.max() if listing else scores[best]
        return best if allowed[best] and (sure or score >= _LEAST) else None
