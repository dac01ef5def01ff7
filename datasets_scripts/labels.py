"""A user turn's gold terms: its annotated spans, and the state or act values that it says literally."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..modeling.names import spoken, spoken_domain
from .dialogue import Dialogue, Span, State, Turn

# These stand for an answer. A "yes" in the text is not a mention of the slot whose value is yes.
_NOT_SAID = frozenset({"", "yes", "no", "true", "false", "none", "dontcare", "don't care", "do n't care"})

# Slot names that MultiWOZ runs together or cuts short, as people write them.
_WRITTEN = {
    "addr": "address",
    "arriveby": "arrive by",
    "bookday": "day",
    "bookpeople": "people",
    "bookstay": "stay",
    "booktime": "time",
    "leaveat": "leave at",
    "post": "postcode",
    "pricerange": "price range",
}

# Where a slot's name has a word of a group, any word of that group beside a value speaks for the slot.
_KINDRED = [
    frozenset(group.split())
    for group in (
        "people person guest adult passenger traveler traveller rider seat ticket party us",
        "stay night day",
        "star rating",
        "bed bedroom",
        "bath bathroom",
        "time at am pm",
        "from departure depart departing leave leaving origin pickup start",
        "to destination arrive arrival arriving by dropoff end until",
    )
]
_LINKING = frozenset({"of", "the", "a", "number"})
_REACH = 30  # characters on either side of a value, in which its neighbouring words are sought
_WORD = re.compile(r"[^\W\d_]+")
_CLAUSE_END = re.compile(r"[\d.,;!?]|\band\b")
_COUNT = re.compile(r"\d+|one|two|three|four|five|six|seven|eight|nine|ten")


class Labelled(NamedTuple):
    dialogue: str
    turn: int
    text: str
    spans: list[Span]


def split_slot(slot: str) -> tuple[str, str]:
    """The domain and the name in `hotel-area`. A slot with no hyphen has no domain."""
    domain, _, name = slot.partition("-")
    return (domain, name) if name else ("", slot)


def _written(name: str) -> str:
    return _WRITTEN.get(name.lower(), spoken(name))


def _slots(dialogue: Dialogue) -> set[str]:
    slots: set[str] = set()
    for turn in dialogue.turns:
        slots.update(turn.state or ())
        slots.update(span.slot for span in turn.spans or ())
        slots.update(slot for slot, _ in turn.acts)
    return slots


def domains(dialogue: Dialogue) -> set[str]:
    return {split_slot(slot)[0] for slot in _slots(dialogue)}


def labelled_turns(dialogues: Iterable[Dialogue], count_names: bool = False) -> Iterator[Labelled]:
    """Each user turn that has labels. `count_names` adds the names of the dialogue's domains and of their slots."""
    names_of: dict[str, set[str]] = {}
    if count_names:
        dialogues = list(dialogues)
        names_of = _names_by_domain(dialogues)
    for dialogue in dialogues:
        names = sorted({name for domain in domains(dialogue) for name in names_of[domain]}) if count_names else []
        before: State = {}
        for index, turn in dialogue.user_turns():
            if turn.spans is not None or turn.state is not None:
                yield Labelled(dialogue.id, index, turn.text, turn_terms(turn, names, before))
            if turn.state is not None:
                before = turn.state


def _names_by_domain(dialogues: list[Dialogue]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    for slot in {slot for dialogue in dialogues for slot in _slots(dialogue)}:
        domain, name = split_slot(slot)
        names[domain] |= {spoken_domain(domain), spoken(name), _written(name)}
    return names


def turn_terms(turn: Turn, names: Iterable[str] = (), before: State | None = None) -> list[Span]:
    """Terms that do not overlap, in order.

    `names` are further phrases to count, and get no slot. `before` is the state before the turn, if it is known.
    """
    terms = _Terms(turn.text)
    for start, end, slot in sorted(turn.spans or (), key=lambda span: span.start - span.end):
        piece = turn.text[start:end]
        terms.add(Span(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()), slot))
    placed = {(terms.lower[start:end], slot) for start, end, slot in terms.spans}

    slots_of = _slots_by_value(turn, before or {})
    for value in sorted(slots_of, key=len, reverse=True):
        if places := terms.free_places(value):
            waiting = [slot for slot in slots_of[value] if (value, slot) not in placed]
            for span in _share_out(terms.lower, places, waiting or slots_of[value]):
                terms.add(span)
    for name in sorted(names, key=len, reverse=True):
        for start, end in terms.free_places(name.strip().lower()):
            terms.add(Span(start, end))
    return sorted(terms.spans)


class _Terms:
    """The terms of one text, of which the first to claim a character keeps it."""

    def __init__(self, text: str) -> None:
        # A few letters grow when they are lowered, which would shift every later offset.
        self.lower = text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)
        self.spans: list[Span] = []
        self._taken = bytearray(len(text))

    def add(self, span: Span) -> None:
        if span.start < span.end and self._is_free(span.start, span.end):
            self._taken[span.start : span.end] = b"\1" * (span.end - span.start)
            self.spans.append(span)

    def free_places(self, phrase: str) -> list[tuple[int, int]]:
        """Where a lower-case phrase stands as whole words, and not as a part of 12:30 or 2.5."""
        if phrase in _NOT_SAID or phrase not in self.lower:
            return []
        found = re.finditer(rf"(?<!\w)(?<!\d[.:]){re.escape(phrase)}(?!\w|[.:]\d)", self.lower)
        return [match.span() for match in found if self._is_free(*match.span())]

    def _is_free(self, start: int, end: int) -> bool:
        return 1 not in self._taken[start:end]


def _slots_by_value(turn: Turn, before: State) -> dict[str, list[str]]:
    """The slots that hold each lower-case value: those of the acts, then those that changed, then the newest."""
    held = list(reversed((turn.state or {}).items()))
    changed = [(slot, value) for slot, value in held if before.get(slot) != value]
    slots_of: dict[str, list[str]] = defaultdict(list)
    for slot, value in (*turn.acts, *changed, *held):
        for alternative in value.split("|"):
            slots = slots_of[alternative.strip().lower()]
            if slot not in slots:
                slots.append(slot)
    return slots_of


def _share_out(text: str, places: list[tuple[int, int]], slots: list[str]) -> list[Span]:
    """Gives the places of one value to the slots that hold it, by the words beside each place.

    Each slot gets one place before any gets two. Where the words do not decide, the earlier slot comes first.
    """
    support = {Span(*place, slot): _support(text, *place, slot) for slot in slots for place in places}
    ranked = sorted(support, key=support.__getitem__, reverse=True)
    chosen: dict[int, Span] = {}  # by its start
    served = set()
    for span in ranked:
        if span.start not in chosen and span.slot not in served:
            chosen[span.start] = span
            served.add(span.slot)

    # A name that is said again is the same name, but a second 2 may well count something else.
    start, end = places[0]
    needs_support = bool(_COUNT.fullmatch(text, start, end)) and support[ranked[0]] > 0
    for span in ranked:
        if support[span] > 0 or not needs_support:
            chosen.setdefault(span.start, span)
    return list(chosen.values())


def _support(text: str, start: int, end: int, slot: str) -> int:
    """How strongly the words beside a value speak for a slot. The nearer count more, and a counted noun the most."""
    following = _words(_CLAUSE_END.split(text[end : end + _REACH])[0])
    preceding = _words(_CLAUSE_END.split(text[max(0, start - _REACH) : start])[-1])[::-1]
    weighted = list(zip(preceding, (2, 1)))
    if _COUNT.fullmatch(text, start, end):
        weighted += zip(following, (4, 1))
    return sum(weight for word, weight in weighted if word in _cues(slot))


def _words(text: str) -> list[str]:
    """Without linking words and a plural's s."""
    words = (word for word in _WORD.findall(text) if word not in _LINKING)
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]


@lru_cache(maxsize=4096)
def _cues(slot: str) -> frozenset[str]:
    own = frozenset(_words(_written(split_slot(slot)[1])))
    return own.union(*(group for group in _KINDRED if group & own))
