"""The general tracker's training labels: each slot's action, and where in the row its new value lies."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .general_heads import CLEAR, DONT_CARE, IGNORED, KEEP, LONGEST_SPAN, UPDATE
from .general_rows import GeneralRows, Layout, Part, items_of
from .general_slots import SlotText, plain_word
from .schema import Slot
from .steps import Memory, Place, Row, Turn, Turns, Utterance
from .value_labels import SlotLabels
from .values import DONTCARE, value_key
from .words import padded, split_words

UNKNOWN = ""  # as a gold value: the labels do not say what the slot holds
Marked = Sequence[tuple[int, int]]  # the characters of the user's turn that the labels give to a slot


class Label(NamedTuple):
    action: int
    spans: Sequence[int] = ()  # columns of the span logits
    options: Sequence[int] = ()


def same_value(held: str, gold: str) -> bool:
    """`gold` may list alternatives."""
    return value_key(held) in map(value_key, gold.split("|"))


def _spelling(text: str) -> str:
    return "".join(map(plain_word, split_words(text)[0]))


def _runs(place: Place, spelling: str) -> Iterator[tuple[int, int]]:
    """The first and last word of each run that has this spelling. The text is read, since training garbles words."""
    utterance = place.utterance
    if utterance.speaker == "state":
        yield from [(0, 0)] if _spelling(utterance.text) == spelling else []
        return
    words = [plain_word(utterance.text[start:end]) for start, end in utterance.offsets[: place.words]]
    for first in range(len(words)):
        said, last = words[first], first
        while spelling.startswith(said) and said != spelling and last + 1 < len(words):
            last += 1
            said += words[last]
        if said == spelling:
            yield first, last


def _marked_runs(place: Place, marked: Marked) -> list[tuple[int, int]]:
    runs = []
    for start, end in marked:
        words = [at for at, (first, last) in enumerate(place.utterance.offsets) if first < end and start < last]
        runs += [(words[0], words[-1])] if words else []
    return runs


def _columns(place: Place, runs: Sequence[tuple[int, int]]) -> list[int]:
    starts = place.utterance.starts
    spans = [(place.origin + starts[first], starts[last + 1] - starts[first]) for first, last in runs]
    return [token * LONGEST_SPAN + length - 1 for token, length in spans if length <= LONGEST_SPAN]


def _sources(value: str, places: Sequence[Place], marked: Marked) -> list[int]:
    """Where a value is said: in the user's turn if it is there, and else anywhere. Marks tell occurrences apart."""
    spellings = {_spelling(alternative) for alternative in value.split("|")} - {""}
    user, *others = places
    said = [run for spelling in sorted(spellings) for run in _runs(user, spelling)]
    confirmed = [run for run in _marked_runs(user, marked) if run in said]
    if said:
        return _columns(user, confirmed or said)
    found = [_columns(place, list(_runs(place, spelling))) for place in others for spelling in sorted(spellings)]
    return [column for columns in found for column in columns]


def _options(layout: Layout, number: int, value: str) -> list[int]:
    return [at for at, option in enumerate(layout.options) if option.slot == number and same_value(option.value, value)]


def _single(layout: Layout, number: int, value: str, places: Sequence[Place], marked: Marked) -> Label:
    slot = layout.slots[number]
    is_answer = slot.closed and slot.answers_yes_or_no  # a "yes" in the text is no mention of it
    spans = [] if is_answer else _sources(value, places, marked)
    spans = spans or _columns(places[0], _marked_runs(places[0], marked))
    if slot.closed:
        options = _options(layout, number, value)
        return Label(UPDATE, spans, options) if options else Label(IGNORED)
    if not spans and slot.kind == "time":  # labels often say 17:00 for "5 pm"
        times = SlotLabels(Slot(slot.name, kind="time"), times=True)
        found = (_columns(place, times.find(value, place)) for place in places if place.utterance.speaker != "state")
        spans = next(filter(None, found), [])
    return Label(UPDATE, spans) if spans else Label(IGNORED)


def _several(layout: Layout, number: int, items: Sequence[str], places: Sequence[Place], marked: Marked) -> Label:
    spans, options = [], []
    for item in items:
        chosen = _options(layout, number, item)
        said = [] if chosen or layout.slots[number].closed else _sources(item, places, marked)[:1]
        if not chosen and not said:
            return Label(IGNORED)
        spans += said
        options += chosen
    return Label(UPDATE, spans, options)


def is_settled(slot: SlotText, held: str | None, gold: str | None) -> bool:
    """Whether the slot already holds what it should."""
    if held is None or gold is None:
        return held == gold
    if not slot.multiple:
        return same_value(held, gold)
    return set(map(value_key, items_of(slot, held))) == set(map(value_key, items_of(slot, gold)))


def gold_changes(
    slots: Mapping[str, SlotText], held: Mapping[str, str], gold: Mapping[str, str]
) -> dict[str, str | None]:
    """What a faultless tracker would change. A value keeps the spelling that it first had."""
    changes: dict[str, str | None] = {name: None for name in held if name not in gold}
    for name, value in gold.items():
        if name in slots and value != UNKNOWN and not is_settled(slots[name], held.get(name), value):
            changes[name] = DONTCARE if same_value(DONTCARE, value) else value.split("|")[0]
    return changes


class Topic(NamedTuple):
    """What a turn is about, as far as the changes of the state show it."""

    changed: Collection[str]  # domains, as are the next two
    latest: Collection[str]  # of the last turn that changed anything, which may be this one
    upcoming: Collection[str]

    def has(self, domain: str) -> bool | None:
        """None between the changes of two domains, since the talk may have moved on with no value said."""
        is_clear = domain in self.changed or (domain in self.latest) == (domain in self.upcoming)
        return domain in self.latest if is_clear else None


def topics(changed: Sequence[Collection[str]]) -> list[Topic]:
    """From the domains that each turn changes."""
    changing = [turn for turn, domains in enumerate(changed) if domains]
    found = []
    for turn, domains in enumerate(changed):
        so_far = bisect_right(changing, turn)
        latest = changed[changing[so_far - 1]] if so_far else ()
        found.append(Topic(domains, latest, changed[changing[so_far]] if so_far < len(changing) else latest))
    return found


def _changed_domains(slots: Mapping[str, SlotText], golds: Iterable[Mapping[str, str] | None]) -> Iterator[set[str]]:
    memory = Memory()
    for gold in golds:
        changes = {} if gold is None else gold_changes(slots, memory.state, gold)
        memory.apply(changes)
        yield {slots[name].domain for name in changes}


def marked_by_slot(spans: Iterable[Sequence[Any]]) -> dict[str, list[tuple[int, int]]]:
    """From each (start, end, slot) of a turn."""
    marked = defaultdict(list)
    for start, end, slot in spans:
        marked[slot].append((start, end))
    return marked


def label_slots(
    layout: Layout, held: Mapping[str, str], gold: Mapping[str, str], marked: Mapping[str, Marked]
) -> list[Label]:
    """An update whose value is nowhere in the row is left out of the loss, rather than taught as "keep"."""
    labels = []
    for number, slot in enumerate(layout.slots):
        value, own_marks = gold.get(slot.name), marked.get(slot.name, ())
        places = [place for place in layout.places if not _is_own_value(layout, place, number)]
        if value == UNKNOWN:
            labels.append(Label(IGNORED))
        elif is_settled(slot, held.get(slot.name), value):
            labels.append(Label(KEEP))
        elif value is None or same_value(DONTCARE, value):
            labels.append(Label(CLEAR if value is None else DONT_CARE))
        elif slot.multiple:
            labels.append(_several(layout, number, items_of(slot, value), places, own_marks))
        else:
            labels.append(_single(layout, number, value, places, own_marks))
    return labels


def _is_own_value(layout: Layout, place: Place, number: int) -> bool:
    return place.segment in (Part.HELD, Part.HELD_NEW) and layout.slot_at(place.origin) == number


def general_examples(
    rows: GeneralRows, turns: Turns, parts_of: Callable[[Turn], list[Utterance]], context_length: int
) -> Iterator[Row]:
    """A row for each group of slots at each user turn that has a `state`, from the gold state before it."""
    memory = Memory()
    golds = [turn.get("state") for turn in turns]
    for turn, gold, topic in zip(turns, golds, topics(list(_changed_domains(rows.slots, golds)))):
        marked = marked_by_slot((span["start"], span["end"], span.get("slot")) for span in turn.get("spans") or ())
        for part in parts_of(turn):
            for group in rows.groups if part.speaker == "user" and gold is not None else ():
                layout = rows.layout(group, memory, part, context_length)
                on_topic = topic.has(group.domain) if rows.competes(group.domain) else None
                updates = label_slots(layout, memory.state, gold or {}, marked)
                yield layout.row | {"updates": updates, "on_topic": on_topic}
            memory.history.appendleft(part)
        if gold is not None:
            memory.apply(gold_changes(rows.slots, memory.state, gold))


def collate_labels(rows: Sequence[Row], batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The labels of rows whose inputs are `batch`."""
    shape = batch["closed"].shape
    right_spans = torch.zeros(*shape, batch["input_ids"].shape[1] * LONGEST_SPAN, dtype=torch.bool)
    right_options = torch.zeros(*shape, batch["option_slots"].shape[1], dtype=torch.bool)
    for at, row in enumerate(rows):
        for slot, (_, spans, options) in enumerate(row["updates"]):
            if spans or options:
                right_spans[at, slot, list(spans)] = True
                right_options[at, slot, list(options)] = True
    actions = padded([[action for action, _, _ in row["updates"]] for row in rows], IGNORED)
    on_topic = torch.tensor([IGNORED if row["on_topic"] is None else int(row["on_topic"]) for row in rows])
    return {"labels": actions, "right_spans": right_spans, "right_options": right_options, "on_topic": on_topic}
