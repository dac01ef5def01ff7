"""A user turn's gold terms: its annotated spans, and the state or act values that it says literally."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .dialogue import Dialogue, Span, Turn

# These stand for an answer. A "yes" in the text is not a mention of the slot whose value is yes.
_NOT_SAID = frozenset({"", "yes", "no", "true", "false", "none", "dontcare", "don't care", "do n't care"})


class Labelled(NamedTuple):
    dialogue: str
    turn: int
    text: str
    spans: list[Span]


def split_slot(slot: str) -> tuple[str, str]:
    """The domain and the name in `hotel-area`. A slot with no hyphen has no domain."""
    domain, _, name = slot.partition("-")
    return (domain, name) if name else ("", slot)


def turn_terms(turn: Turn, names: Iterable[str] = ()) -> list[Span]:
    """Terms that do not overlap, in order. `names` are further phrases to count, and get no slot."""
    text = turn.text
    spans: list[Span] = []

    def add(start: int, end: int, slot: str) -> None:
        if start < end and all(end <= other.start or other.end <= start for other in spans):
            spans.append(Span(start, end, slot))

    for start, end, slot in sorted(turn.spans or (), key=lambda span: span.start - span.end):
        piece = text[start:end]
        add(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()), slot)
    # Acts, and then the newest slots of the state, name the slot of a value that several slots share.
    values = [
        (v, slot) for slot, value in (*turn.acts, *reversed((turn.state or {}).items())) for v in value.split("|")
    ]
    lower = "".join(c.lower()[0] for c in text) if not text.isascii() else text.lower()
    for phrases in (values, [(name, "") for name in names]):
        for phrase, slot in sorted(phrases, key=lambda pair: -len(pair[0])):
            phrase = phrase.strip().lower()
            if phrase not in _NOT_SAID and phrase in lower:
                for found in re.finditer(rf"(?<!\w)(?<!\d[.:]){re.escape(phrase)}(?!\w|[.:]\d)", lower):
                    add(*found.span(), slot)
    return sorted(spans)


def _slots(dialogue: Dialogue) -> set[str]:
    return {
        slot
        for turn in dialogue.turns
        for slot in (*(turn.state or ()), *(span.slot for span in turn.spans or ()), *(act[0] for act in turn.acts))
    }


def spoken(name: str) -> str:
    """`RentalCars_1` as "rental cars", and `pickup_city` as "pickup city"."""
    return re.sub(r"[_.]", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"_\d+$", "", name))).lower()


def domains(dialogue: Dialogue) -> set[str]:
    return {split_slot(slot)[0] for slot in _slots(dialogue)}


def labelled_turns(dialogues: Iterable[Dialogue], count_names: bool = False) -> Iterator[Labelled]:
    """Each user turn that has labels. `count_names` adds the names of the dialogue's domains and of their slots."""
    names: dict[str, set[str]] = defaultdict(set)
    for slot in {slot for dialogue in dialogues for slot in _slots(dialogue)} if count_names else ():
        domain, name = split_slot(slot)
        names[domain] |= {spoken(domain), spoken(name)}
    for dialogue in dialogues:
        own = sorted(set().union(*(names[domain] for domain in domains(dialogue)))) if count_names else ()
        for index, turn in dialogue.user_turns():
            if turn.spans is not None or turn.state is not None:
                yield Labelled(dialogue.id, index, turn.text, turn_terms(turn, own))
