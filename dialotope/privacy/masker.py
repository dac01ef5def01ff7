"""Gives dialogues back without their private details: in the turns of both sides, in the labels and in the id."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..datasets_scripts.dialogue import USER, Dialogue, Turn
from ..datasets_scripts.readers.releases import credit
from ..modeling.pipeline_terms import Tagged, TermExtractionPipeline
from ..modeling.supervision import is_dontcare
from ..modeling.values import LIST_SEPARATOR
from ..runtime.loading import pipeline
from .cues import slot_kind
from .details import Detail, Details, Disguise, bullets, hidden
from .finder import DetailFinder, known_in, merged
from .head import commonness
from .rules import by_cue, by_form
from .spreading import Known

_PRIVATE_SHARE = 0.4  # of a slot's values, from which on all of them count as private
_ITEMS = re.compile(rf"(\||{re.escape(LIST_SEPARATOR)})")
_CODES = re.compile(  # what a machine made: a UUID, a hash, a file's ending, capitals or a prefix before a number
    r"(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b(?=\d*[a-f])[\da-f]{12,}\b|\.[a-z]{2,5}\b(?![\w.]))"
    r"|\b[A-Z]{1,4}(?=-?\d)|(?i:\b(?:convo?|sess|dlg|dev)(?=[-_]?\d))"
)
_REMEMBERED = 4000  # dialogues, so that a report need not read again those that it shows
_KNOWN_WORD = 3.0  # on Zipf's scale


def _tells_nothing(value: str) -> bool:
    return value.lower() in ("", "yes", "no", "true", "false") or is_dontcare(value)


def _labels(dialogue: Dialogue) -> Iterator[tuple[str, str]]:
    """Each slot with each of its values, once."""
    pairs = (pair for turn in dialogue.turns for pair in (*(turn.state or {}).items(), *turn.acts))
    for slot, value in dict.fromkeys(pairs):
        yield from ((slot, item) for item in _ITEMS.split(value)[::2] if not _tells_nothing(item))


class SlotCensus:
    """Counts how many of each labelled slot's values are private, which shows the slots that are."""

    def __init__(self) -> None:
        self.values: Counter[str] = Counter()
        self.private: Counter[str] = Counter()

    def add(self, dialogue: Dialogue, details: Details) -> None:
        masked = DialogueMask(dialogue, details)
        for slot, value in _labels(dialogue):
            self.values[slot] += 1
            self.private[slot] += masked.value(slot, value) != value or value == bullets(value)

    def sensitive(self) -> set[str]:
        mostly_private = {slot for slot, count in self.values.items() if self.private[slot] >= _PRIVATE_SHARE * count}
        named = {slot for slot in self.values if slot_kind(slot) not in ("", "phone")}  # a shop may sell phones
        return mostly_private | named


class DialogueMask:
    """Masks one dialogue. Every value of a `sensitive` slot is a detail too, even where the model missed it."""

    def __init__(
        self, dialogue: Dialogue, details: Details, sensitive: Collection[str] = (), disguise: Disguise = bullets
    ) -> None:
        self.dialogue, self.sensitive, self.disguise = dialogue, sensitive, disguise
        values = [(value, slot_kind(slot)) for slot, value in _labels(dialogue) if slot in sensitive]
        labelled = Known(values)
        self.details = []
        for turn, own in zip(dialogue.turns, details):
            spans = [Detail(start, end, slot_kind(slot)) for start, end, slot in turn.spans or () if slot in sensitive]
            self.details.append(merged([*own, *spans, *labelled.within(turn.text, is_value=True)]))
        self.known = known_in(dialogue, self.details)

    @cached_property
    def _shown(self) -> str:
        return "\n".join(hidden(turn.text, own) for turn, own in zip(self.dialogue.turns, self.details)).casefold()

    @cached_property
    def _slots_at_details(self) -> set[str]:
        """Their labels may be details in another form, as a birth date in ISO form is."""
        slots = set()
        for turn, own in zip(self.dialogue.turns, self.details):
            shown = hidden(turn.text, own)
            slots |= {slot for start, end, slot in turn.spans or () if shown[start:end] != turn.text[start:end]}
        return slots

    def _item(self, slot: str, item: str) -> str:
        if _tells_nothing(item) or (slot not in self.sensitive and item.casefold() in self._shown):
            return item
        found = [*self.known.within(item, is_value=True), *by_form(item), *by_cue(item, question="")]
        if slot in self.sensitive or (not found and slot in self._slots_at_details):
            return self.disguise(item)
        return hidden(item, merged(found), self.disguise)

    def value(self, slot: str, value: str) -> str:
        parts = _ITEMS.split(value)
        parts[::2] = [self._item(slot, item) for item in parts[::2]]
        return "".join(parts)

    def turns(self) -> list[Turn]:
        turns = []
        for turn, own in zip(self.dialogue.turns, self.details):
            state = turn.state and {slot: self.value(slot, value) for slot, value in turn.state.items()}
            acts = [(slot, self.value(slot, value)) for slot, value in turn.acts]
            turns.append(replace(turn, text=hidden(turn.text, own, self.disguise), state=state, acts=acts))
        return turns


class Masker:
    """`encoder` is the shipped tagger's pipeline, if one is loaded already."""

    def __init__(self, encoder: TermExtractionPipeline | None = None) -> None:
        self._finder = DetailFinder(encoder or pipeline("term-extraction"))
        self._remembered: dict[int, Details] = {}

    def details(self, dialogues: Sequence[Dialogue], encoded: Tagged | None = None) -> list[Details]:
        """`encoded` holds the encoder's states for the users' turns, if they are at hand."""
        keys = [hash(tuple((turn.speaker, turn.text) for turn in dialogue.turns)) for dialogue in dialogues]
        new = {key: dialogue for key, dialogue in zip(keys, dialogues) if key not in self._remembered}
        found = dict(zip(new, self._finder(list(new.values()), encoded)))
        details = [found[key] if key in found else self._remembered[key] for key in keys]
        if len(self._remembered) < _REMEMBERED:
            self._remembered |= found
        return details

    def safe_names(self, names: Sequence[str]) -> list[bool]:
        """Whether each id, or file's name, is free of long numbers, e-mail addresses and words that may be names."""
        plain = [_CODES.sub(" ", name) for name in names]
        words = [" ".join(re.findall(r"[A-Z]?[^\W\dA-Z_]{2,}|[A-Z][a-z]|[A-Z]{2,}", name)) for name in plain]
        distinct = list(dict.fromkeys(words))
        found = self.details([Dialogue("", [Turn(USER, text)]) for text in distinct])
        doubtful = {text for text, (own,) in zip(distinct, found) if own or any(map(_may_be_name, text.split()))}
        return [
            text not in doubtful and "@" not in name and not by_cue(name, question="")
            for name, text in zip(plain, words)
        ]

    def safe_ids(self, dialogues: Sequence[Dialogue], details: Sequence[Details]) -> list[bool]:
        safe = self.safe_names([dialogue.id for dialogue in dialogues])
        return [
            bool(credit([dialogue]))
            or (is_safe and not any(known_in(dialogue, own).within(dialogue.id, is_value=True)))
            for dialogue, own, is_safe in zip(dialogues, details, safe)
        ]

    def __call__(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        """Copies with the same offsets."""
        details = self.details(dialogues)
        return list(masked(dialogues, details, self.safe_ids(dialogues, details)))


def _may_be_name(word: str) -> bool:
    return len(word) > 4 and commonness(word) < _KNOWN_WORD


def masked_id(index: int) -> str:
    """An unsafe id gives way to the dialogue's position. A hash would not do: a phone number's is soon reversed."""
    return f"masked-{index + 1}"


def masked(
    dialogues: Iterable[Dialogue],
    details: Iterable[Details],
    safe_ids: Iterable[bool],
    sensitive: Collection[str] = (),
    disguise_for: Callable[[Dialogue], Disguise] = lambda dialogue: bullets,
) -> Iterator[Dialogue]:
    for index, (dialogue, own, is_safe) in enumerate(zip(dialogues, details, safe_ids)):
        turns = DialogueMask(dialogue, own, sensitive, disguise_for(dialogue)).turns()
        yield replace(dialogue, id=dialogue.id if is_safe else masked_id(index), turns=turns)
