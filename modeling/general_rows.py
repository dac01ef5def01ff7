"""The general tracker's input for one user turn and one group of slots.

    [CLS] user [SEP] history, newest first [SEP] domain, other slots' values [SEP] | slot | slot | …

A slot is its name, its value so far, its description, and its listed values. All slots start at one position, and each
attends only to itself and to the shared part, so their order cannot matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .general_hints import Hint, hints
from .general_slots import MOST_SLOTS, Group, SlotText, domain_words, match_key, match_keys, slot_groups
from .steps import WORD_END, WORD_START, Memory, Place, Row, Utterance
from .values import DONTCARE, LIST_SEPARATOR, value_key
from .words import Pieces, padded, split_words


class Part(IntEnum):
    SPECIAL = 0
    USER = 1
    SYSTEM = 2  # since the user last spoke
    USER_BEFORE = 3
    SYSTEM_BEFORE = 4
    SYSTEM_OLDER = 5
    DOMAIN = 6  # while the state is empty
    DOMAIN_ACTIVE = 7  # the latest change was in it
    DOMAIN_IDLE = 8
    OTHER_NAME = 9  # of a slot outside the group
    OTHER_VALUE = 10
    NAME = 11
    HELD = 12
    HELD_NEW = 13  # changed by the last step
    DESCRIPTION = 14
    CHOICE = 15
    EXAMPLE = 16


KINDS = ("open", "closed", "number", "money", "date", "time")
# Each token has six marks, which are rows of one embedding table: its part, and one from each range that starts here.
_SHAPE, _MATCH, _KIND, _FILLING, _HINT, MARKS = accumulate([len(Part), 12, 16, 7, 5, len(Hint)])
COLUMNS = ("input_ids", "position_ids", "slot_ids", "run_ids", "word_edges", "option_ids")  # and then the marks
SHARED, PADDING = 0, -1  # in slot_ids, where slots count from 1
_MOST_CHOICES, _MOST_EXAMPLES, _MOST_ITEMS, _MOST_OTHERS = 10, 2, 16, 6
_MOST_RIVALS = 3
_VALUE_PIECES = 8  # of a value, which only reminds the encoder of it
_SLOT_POSITION = 160


class Option(NamedTuple):
    """A whole value that a slot can choose: one of its closed values, or an item of its list."""

    slot: int
    value: str
    held: bool


@dataclass
class Layout:
    """A row, and what its tokens stand for."""

    slots: Sequence[SlotText]
    tokens: list[tuple[int, ...]] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # what a slot can point at
    options: list[Option] = field(default_factory=list)

    def slot_at(self, token: int) -> int:
        return self.tokens[token][COLUMNS.index("slot_ids")] - 1

    @cached_property
    def row(self) -> Row:
        return {
            "tokens": np.array(self.tokens, np.int32),
            "option_slots": [option.slot + 1 for option in self.options],
            "closed": [slot.closed for slot in self.slots],
            "multiple": [slot.multiple for slot in self.slots],
        }


def items_of(slot: SlotText, value: str | None) -> list[str]:
    if value is None:
        return []
    return value.split(LIST_SEPARATOR) if slot.multiple else [value]


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> int:
    if word.islower() and word.isalpha():
        return 1
    if not word.isalpha():
        return 2 if word.isalnum() or word[0].isdigit() else 0
    return 3 if word.isupper() and len(word) > 1 else 4


def history_in_sight(memory: Memory, length: int) -> list[tuple[Utterance, Part, int]]:
    """Utterances, newest first, with how many of their words fit in `length` pieces.

    Of the user's earlier turns only the last is shown, since the state stands for the others.
    """
    shown, system_part, user_turns = [], Part.SYSTEM, 0
    for utterance in memory.history:
        if utterance.speaker == "user":
            user_turns += 1
            system_part = Part.SYSTEM_BEFORE if user_turns == 1 else Part.SYSTEM_OLDER
            if user_turns > 1:
                continue
        room = min(length, 32) if utterance.speaker == "user" else length
        words = sum(end < room for end in utterance.starts[1:])
        if words:
            shown.append((utterance, Part.USER_BEFORE if utterance.speaker == "user" else system_part, words))
            length -= utterance.starts[words] + 1
        if length < 6:
            break
    return shown


class _Writer:
    """Appends words to a layout."""

    def __init__(self, pieces: Pieces, slots: Sequence[SlotText], positions: int) -> None:
        self.pieces, self.layout, self.last_position = pieces, Layout(slots), positions - 1
        self.position, self.slot, self.slot_marks = 0, SHARED, (_KIND, _FILLING)
        self.dialogue_keys: list[set[str]] = []  # of the user's turn, the system's last, and older ones
        self.schema_keys: list[set[str]] = []  # of held values, listed values, and names

    def _token(
        self, piece: int, part: Part, shape: int, match: int, run: int, edges: int, option: int, hint: Hint = Hint.NONE
    ) -> None:
        position = min(self.position, self.last_position)
        marks = (part, _SHAPE + shape, _MATCH + match, *self.slot_marks, _HINT + hint)
        self.layout.tokens.append((piece, position, self.slot, run, edges, option, *marks))
        self.position += 1

    def special(self, piece: int) -> None:
        self._token(piece, Part.SPECIAL, shape=0, match=0, run=0, edges=0, option=0)

    def start_slot(self, number: int, slot: SlotText, filled: bool) -> None:
        self.position, self.slot = min(_SLOT_POSITION, self.last_position // 2), number + 1
        self.slot_marks = (_KIND + 1 + KINDS.index(slot.kind), _FILLING + 1 + 2 * slot.multiple + filled)

    def utterance(self, utterance: Utterance, part: Part, words: int) -> None:
        self.layout.places.append(Place(utterance, part, len(self.layout.tokens), words))
        run = len(self.layout.places)
        shown = utterance.words[:words]
        by_user, by_system, _ = self.dialogue_keys
        other_side = {Part.USER: by_system, Part.SYSTEM: by_user}.get(part)
        own_hints = [Hint.NONE] * words if other_side is None else hints(shown, other_side)
        for word, hint, start, end in zip(shown, own_hints, utterance.starts, utterance.starts[1:]):
            shape, match = _shape(word), _found_in(word, self.schema_keys)
            for at in range(start, end):
                edges = WORD_START * (at == start) + WORD_END * (at == end - 1)
                self._token(utterance.ids[at], part, shape, match, run, edges, option=0, hint=hint)
        self.special(self.pieces.sep)

    def phrase(self, words: Sequence[str], part: Part, value: str | None = None, option: Option | None = None) -> None:
        """Words of the schema or the state. With a `value`, other slots can point at them, as a whole, to copy it."""
        split = [(word, piece) for word, own in zip(words, self.pieces(words)) for piece in own]
        split = split[: 2 * _VALUE_PIECES if part in (Part.NAME, Part.DESCRIPTION) else _VALUE_PIECES]
        run = number = 0
        if value is not None and value != DONTCARE and split:
            whole = Utterance("state", value, [value], [(0, len(value))], [], [0, len(split)])
            self.layout.places.append(Place(whole, part, len(self.layout.tokens), 1))
            run = len(self.layout.places)
        if option is not None and split:
            self.layout.options.append(option)
            number = len(self.layout.options)
        for at, (word, piece) in enumerate(split):
            edges = WORD_START * (at == 0) + WORD_END * (at == len(split) - 1)
            match = 8 + _found_in(word, self.dialogue_keys)
            self._token(piece, part, 5 + (at == 0), match, run, edges, number)


def _found_in(word: str, key_sets: Sequence[set[str]]) -> int:
    """A bit for each of three sets. Marking shared words spares a small encoder the work of finding them."""
    key = match_key(word)
    first, second, third = key_sets
    return (key in first) + 2 * (key in second) + 4 * (key in third)


def _heading(domain: str) -> list[str]:
    return domain_words(domain)[:2]


def _value_words(value: str) -> list[str]:
    return ["any"] if value == DONTCARE else split_words(value[:200])[0]


class GeneralRows:
    """Lays out rows for one schema."""

    def __init__(self, slots: Sequence[SlotText], pieces: Pieces, positions: int) -> None:
        if not 0 < len(slots) <= MOST_SLOTS:
            raise ValueError(f"the schema has {len(slots):,} slots; a tracker takes 1 to {MOST_SLOTS:,}")
        self.slots, self.groups = {slot.name: slot for slot in slots}, slot_groups(slots)
        self.pieces, self.positions = pieces, positions
        self.domains = sorted({slot.domain for slot in slots})

    def competes(self, domain: str) -> bool:
        """Whether a turn may be about another domain instead. A slot with no domain belongs to every topic."""
        return bool(domain) and len(self.domains) > 1

    def layout(self, group: Group, memory: Memory, user: Utterance, context_length: int) -> Layout:
        writer = _Writer(self.pieces, group.slots, self.positions)
        in_sight = [(user, Part.USER, len(user.words)), *history_in_sight(memory, context_length)]
        writer.dialogue_keys = [set(), set(), set()]
        by_user, by_system, older = writer.dialogue_keys
        for utterance, part, words in in_sight:
            keys = by_user if part == Part.USER else by_system if part == Part.SYSTEM else older
            keys |= match_keys(utterance.words[:words])
        listed = [
            slot.likeliest(_MOST_CHOICES if slot.closed else _MOST_EXAMPLES, by_user, by_system | older)
            for slot in group.slots
        ]
        writer.schema_keys = [
            match_keys(word for slot in group.slots for word in _value_words(memory.state.get(slot.name, ""))),
            {key for values in listed for value in values for key in value.keys},
            match_keys(chain(_heading(group.domain), *(slot.name_words for slot in group.slots))),
        ]

        writer.special(self.pieces.cls)
        for utterance, part, words in in_sight:
            writer.utterance(utterance, part, words)
        self._surroundings(writer, group, memory.state)
        standing = self._standing(group, memory.state)
        writer.phrase(domain_words(group.domain), standing)
        writer.special(self.pieces.sep)
        for number, (slot, values) in enumerate(zip(group.slots, listed)):
            held = items_of(slot, memory.state.get(slot.name))
            writer.start_slot(number, slot, filled=bool(held))
            if len(self.domains) > 1:  # a date is then this slot's only if the talk is of its domain
                writer.phrase(_heading(group.domain), standing)
            writer.phrase(slot.name_words, Part.NAME)
            for item in held[-_MOST_ITEMS:]:
                part = Part.HELD_NEW if slot.name in memory.changed else Part.HELD
                option = Option(number, item, held=True) if slot.multiple and item != DONTCARE else None
                writer.phrase(_value_words(item), part, value=item, option=option)
            writer.phrase(slot.description_words, Part.DESCRIPTION)
            for value in values:
                if not slot.closed:
                    writer.phrase(value.words, Part.EXAMPLE)
                elif value_key(value.text) not in map(value_key, held):
                    writer.phrase(value.words, Part.CHOICE, option=Option(number, value.text, held=False))
        return writer.layout

    def _surroundings(self, writer: _Writer, group: Group, state: dict[str, str]) -> None:
        """The latest values of slots outside the group, which can be carried over, and the schema's other domains."""
        own = {slot.name for slot in group.slots}
        others = [name for name in reversed(state) if name not in own and state[name] != DONTCARE][:_MOST_OTHERS]
        domain = None
        for name in others:
            slot = self.slots[name]
            heading = _heading(slot.domain) if slot.domain != domain else []
            domain = slot.domain
            writer.phrase([*heading, *slot.name_words[-3:]], Part.OTHER_NAME)
            writer.phrase(_value_words(state[name]), Part.OTHER_VALUE, value=state[name])
        named = {group.domain, *(self.slots[name].domain for name in others)}
        rivals = [domain for domain in self.domains if domain not in named]
        rivals.sort(key=lambda rival: all(map(match_keys(_heading(rival)).isdisjoint, writer.dialogue_keys)))
        for rival in rivals[:_MOST_RIVALS]:  # first those that the dialogue names
            writer.phrase(_heading(rival), Part.OTHER_NAME)

    def _standing(self, group: Group, state: dict[str, str]) -> Part:
        if not state:
            return Part.DOMAIN
        latest = self.slots[next(reversed(state))]
        return Part.DOMAIN_ACTIVE if latest.domain == group.domain else Part.DOMAIN_IDLE


def latest_pair(row: Row) -> list[int]:
    """The pieces of the user's turn and of the system's before it, from which the polytope's coefficients come."""
    parts = row["tokens"][:, len(COLUMNS)]
    return row["tokens"][np.isin(parts, (Part.USER, Part.SYSTEM)), COLUMNS.index("input_ids")].tolist()


def collate_rows(rows: Sequence[Row], width: int = 0) -> dict[str, Tensor]:
    """Pads rows to the longest, or to `width` tokens if that is more."""
    width = max(width, *(len(row["tokens"]) for row in rows))
    table = np.zeros((len(rows), width, rows[0]["tokens"].shape[1]), np.int64)
    table[..., COLUMNS.index("slot_ids")] = PADDING
    for target, row in zip(table, rows):
        target[: len(row["tokens"])] = row["tokens"]
    tokens = torch.from_numpy(table)
    batch = {name: tokens[..., column] for column, name in enumerate(COLUMNS)}
    batch["mark_ids"] = tokens[..., len(COLUMNS) :]
    batch["attention_mask"] = (batch["slot_ids"] != PADDING).long()
    for name in ("option_slots", "closed", "multiple"):
        batch[name] = padded([row[name] for row in rows])
    return batch
