"""A tracker's slots, their kinds and their known values, from the training data and an optional schema."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from ...datasets_scripts.dialogue import Dialogue
from ...modeling.errors import InputError
from ...modeling.kinds import can_be, common_kind
from ...modeling.schema import Ontology, SchemaSource, Slot, Value
from ...modeling.supervision import is_dontcare
from ...modeling.value_labels import SlotLabels, label_key
from ...modeling.values import LIST_SEPARATOR, value_key
from ...modeling.words import split_words
from ..data import TrainingData

_MOST_CLASSES, _MOST_KNOWN, _MOST_SLOTS = 12, 1000, 1000
_SELDOM, _NEVER = 0.1, 0.01  # as chances that a slot's next value is a new one
_FEW_LABELS = 200  # below this, a value that was seen once is no sign of a slip in the labels


def infer_slots(dialogues: Sequence[Dialogue], schema: SchemaSource | None, map_values: bool) -> list[dict[str, Any]]:
    """The `slots` of a tracker's config."""
    ontology = Ontology.load(schema) if schema else Ontology()
    counts, tidied = _label_counts(dialogues, ontology.ignored_keys())
    if not 0 < len(counts) <= _MOST_SLOTS:
        raise InputError(f"the training states have {len(counts):,} slots; a tracker needs 1 to {_MOST_SLOTS:,}")
    declared = {slot.name: slot for slot in ontology.slots}
    slots = []
    for name, spellings in sorted(counts.items()):
        labels_are_tidied = tidied[name] > 0.01 * spellings.total()
        slots.append(_slot_labels(name, spellings, declared.get(name), map_values and labels_are_tidied))
    return [labels.to_config() for labels in slots]


def stored_slots(slots: list[dict[str, Any]], data: TrainingData, schema: SchemaSource | None) -> list[dict[str, Any]]:
    """The slots as a checkpoint may hold them: with no sensitive value, and none that too few dialogues say."""
    declared = Ontology.load(schema).slots if schema else []
    listed = {(slot.name, label_key(value.text)): value for slot in declared for value in slot.values}
    said_in: Counter[tuple[str, str]] = Counter()
    for dialogue in data.dialogues:
        said_in.update({(slot, label_key(value)) for slot, value in _labels(dialogue)})

    stored = []
    for labels in map(SlotLabels.from_config, slots):
        name = labels.slot.name
        if labels.slot.sensitive or name in data.sensitive:
            labels = _only(replace(labels, slot=replace(labels.slot, sensitive=True)), values=[])
        else:
            keys = {value: (name, label_key(value)) for value in labels.values}
            kept = [value for value, key in keys.items() if _may_be_stored(listed.get(key), said_in[key], data)]
            labels = _only(labels, kept)
        stored.append(labels.to_config())
    return stored


def stored_variants(
    stored: list[dict[str, Any]], declared: Mapping[str, Slot], data: TrainingData
) -> list[dict[str, list[str]]]:
    """For each of the `stored_slots`, the other spellings that the schema gives its values, where they may be held."""
    listed = {(name, value_key(value.text)): value for name, slot in declared.items() for value in slot.values}
    said_in = _dialogues_saying((variant for value in listed.values() for variant in value.variants), data.dialogues)
    found = []
    for fields in stored:
        own = {}
        for text in fields["values"]:
            value = listed.get((fields["name"], value_key(text)), Value(text))
            if kept := [variant for variant in value.variants if _may_be_stored(value, said_in[_words(variant)], data)]:
                own[text] = kept
        found.append(own)
    return found


def _may_be_stored(listed: Value | None, dialogues: int, data: TrainingData) -> bool:
    """Of a spelling that so many `dialogues` say. A `listed` value with no count was typed in, and is no customer's."""
    is_typed = listed is not None and not listed.count
    return data.fewest <= 1 or is_typed or dialogues >= data.fewest


def _words(text: str) -> tuple[str, ...]:
    return tuple(split_words(text.lower())[0])


def _dialogues_saying(spellings: Iterable[str], dialogues: Sequence[Dialogue]) -> Counter[tuple[str, ...]]:
    """For the `_words` of each spelling, in how many dialogues they stand in a row."""
    phrases = set(filter(None, map(_words, spellings)))
    lengths = defaultdict(set)  # of the phrases that begin with a word
    for phrase in phrases:
        lengths[phrase[0]].add(len(phrase))
    counts: Counter[tuple[str, ...]] = Counter()
    for dialogue in dialogues if phrases else ():
        runs: set[tuple[str, ...]] = set()
        for turn in dialogue.turns:
            words = _words(turn.text)
            runs.update(words[at : at + length] for at, word in enumerate(words) for length in lengths.get(word, ()))
        counts.update(runs & phrases)
    return counts


def _only(labels: SlotLabels, values: list[str]) -> SlotLabels:
    """A slot that loses values copies them from the text, so it is no longer of the closed kind, which refuses."""
    if values == labels.values:
        return labels
    kind = "open" if labels.slot.kind == "closed" else labels.slot.kind
    slot = replace(labels.slot, kind=kind, values=list(map(Value, values)))
    return replace(labels, slot=slot, closed=labels.closed and bool(values), snap=labels.snap and bool(values))


def label_items(label: str) -> list[str]:
    """Each alternative of a label, and each item of a list."""
    return [item for value in label.split("|") for item in value.split(LIST_SEPARATOR)]


def _labels(dialogue: Dialogue) -> set[tuple[str, str]]:
    states = {item for turn in dialogue.turns for item in (turn.state or {}).items()}
    return {(slot, value) for slot, values in states for value in label_items(values)}


def _label_counts(dialogues: Sequence[Dialogue], ignored: Set[str]) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """For each slot, in how many dialogues it has each value, and how often that value is not in the text."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    tidied: Counter[str] = Counter()
    for dialogue in dialogues:
        text = " ".join(turn.text for turn in dialogue.turns).lower()
        for slot, value in sorted(_labels(dialogue)):
            spellings = counts[slot]  # a slot that only ever has no preference is still a slot
            if any(map(str.isalnum, value)) and not is_dontcare(value) and value_key(value) not in ignored:
                spellings[value] += 1
                tidied[slot] += value.lower() not in text
    return counts, tidied


def _slot_labels(name: str, spellings: Counter[str], declared: Slot | None, map_values: bool) -> SlotLabels:
    usual_spelling = {label_key(value): value for value, _ in reversed(spellings.most_common())}
    counts: Counter[str] = Counter()
    for value, count in spellings.items():
        counts[usual_spelling[label_key(value)]] += count
    total = max(counts.total(), 1)
    unseen = sum(count == 1 for count in counts.values()) / total  # Good and Turing's chance of a new value
    usual = [value for value, count in counts.most_common() if count > 1 or total < _FEW_LABELS]

    closed = declared.kind == "closed" if declared else 0 < len(usual) <= _MOST_CLASSES and unseen < _SELDOM
    if closed:
        listed = [value.text for value in declared.values] if declared else []
        usual_keys = set(map(label_key, usual))
        values = usual + [value for value in listed if label_key(value) not in usual_keys]
    else:
        values = usual[:_MOST_KNOWN] if unseen < _SELDOM else [value for value, _ in counts.most_common(_MOST_KNOWN)]
    times = sum(count for value, count in spellings.items() if re.fullmatch(r"\d\d:\d\d", value)) > 0.8 * total
    lower = all(value == value.lower() for value in spellings) and any(value.islower() for value in spellings)

    if declared:
        kind = declared.kind
    else:
        kind = "time" if times else _kind_of_labels(counts, closed=closed and unseen < _NEVER)
    slot = Slot(name, kind=kind, values=list(map(Value, values)), sensitive=bool(declared and declared.sensitive))
    return SlotLabels(slot, closed=closed, times=times, lower=lower, snap=map_values and unseen < _SELDOM and not times)


def _kind_of_labels(counts: Counter[str], closed: bool) -> str:
    """A kind binds, so it is chosen only if it would refuse next to none of the labels."""
    kind = common_kind(counts.elements())
    if kind and sum(count for value, count in counts.items() if not can_be(value, kind)) <= _NEVER * counts.total():
        return kind
    return "closed" if closed else "open"
