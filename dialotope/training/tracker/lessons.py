"""Training rows for the general tracker: a labelled turn, seen from a state that may be wrong, in varied spelling."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...datasets_scripts.dialogue import USER, Dialogue, Turn
from ...modeling.general_heads import IGNORED, UPDATE
from ...modeling.general_labels import (
    UNKNOWN,
    Label,
    gold_changes,
    is_settled,
    label_slots,
    marked_by_slot,
    same_value,
    topics,
)
from ...modeling.general_rows import GeneralRows, Layout
from ...modeling.general_slots import GROUP_SIZE, Group, SlotText
from ...modeling.steps import Memory, Row, Utterance, utterances, with_words
from ...modeling.words import Pieces
from ..tagger.augmentation import misspelt

_LOOK_BACK = 14  # turns; no context reaches further


class Step(NamedTuple):
    """A labelled user turn, as it bears on one domain."""

    dialogue: Dialogue
    turn: int
    domain: str
    changes: int  # how many slots of that domain it changes
    on_topic: bool | None


def steps_of(dialogue: Dialogue, domain_of: dict[str, str]) -> Iterator[Step]:
    """`domain_of` has each slot of the dialogue's schema."""
    changes, domains = _changes_by_turn(dialogue, domain_of), sorted(set(domain_of.values()))
    for (index, changed), topic in zip(changes.items(), topics(list(changes.values()))):
        yield from (Step(dialogue, index, domain, changed[domain], topic.has(domain)) for domain in domains)


def _changes_by_turn(dialogue: Dialogue, domain_of: dict[str, str]) -> dict[int, Counter[str]]:
    """For each labelled user turn, how many slots of each domain it changes."""
    changes = {}
    before: dict[str, str] = {}
    for index, turn in dialogue.user_turns():
        if turn.state is None:
            continue
        known = {name: value for name, value in turn.state.items() if value != UNKNOWN}
        new = [name for name, value in known.items() if name not in before or not _agree(before[name], value)]
        cleared = before.keys() - turn.state.keys()
        changes[index] = Counter(domain_of[name] for name in (*new, *cleared) if name in domain_of)
        before = {name: value for name, value in before.items() if name in turn.state} | known
    return changes


def _agree(first: str, second: str) -> bool:
    return first == second or same_value(first.split("|")[0], second)


@dataclass(frozen=True)
class RowMaker:
    pieces: Pieces
    positions: int  # the encoder's
    context_length: int
    mistakes: float = 0.15  # the share of rows that start from a state with a value lost or wrong
    chat_noise: float = 0.3  # the share that are in lower case, and may lack punctuation or have typos
    usual_slots: int = GROUP_SIZE  # most rows have at most this many, since each slot costs time

    def __call__(self, step: Step, slots: Sequence[SlotText], rng: random.Random) -> Row:
        turn, by_name = step.dialogue.turns[step.turn], {slot.name: slot for slot in slots}
        gold = turn.state or {}
        memory = self._state_before(step, by_name)
        user = self._read_up_to(step, memory, rng)
        group = self._group(step, slots, memory, rng)
        marked = marked_by_slot(turn.spans or ())
        rows = GeneralRows(slots, self.pieces, self.positions)

        def labelled(context_length: int) -> tuple[Layout, list[Label]]:
            layout = rows.layout(group, memory, user, context_length)
            return layout, label_slots(layout, memory.state, gold, marked)

        length = rng.choice([self.context_length // 2, 2 * self.context_length // 3, self.context_length])
        layout, labels = labelled(length)
        out_of_sight = (
            label.action == IGNORED and gold[slot.name] != UNKNOWN for slot, label in zip(group.slots, labels)
        )
        if length < self.context_length and any(out_of_sight):
            layout, labels = labelled(length := self.context_length)
        if rng.random() < self.mistakes and (spoilt := self._spoil(memory, group, gold, rng)):
            other_layout, other_labels = labelled(length)
            repair = other_labels[group.slots.index(spoilt)]
            if repair.action == UPDATE and repair.spans:  # the value is still in sight
                layout, labels = other_layout, other_labels
        return layout.row | {"updates": labels, "on_topic": step.on_topic if rows.competes(step.domain) else None}

    def _state_before(self, step: Step, slots: dict[str, SlotText]) -> Memory:
        """As a faultless tracker would hold it."""
        memory = Memory()
        for turn in step.dialogue.turns[: step.turn]:
            if turn.speaker == USER and turn.state is not None:
                memory.apply(gold_changes(slots, memory.state, turn.state))
        return memory

    def _read_up_to(self, step: Step, memory: Memory, rng: random.Random) -> Utterance:
        """Fills the memory's history, and returns the user's turn, or any one part of a very long one."""
        noisy = rng.random() < self.chat_noise
        unpunctuated, typos = rng.random() < 0.6, rng.choice([0, 0.05, 0.12])

        def parts(turn: Turn) -> list[Utterance]:
            found = utterances(turn.speaker, turn.text, self.pieces, min(self.context_length, self.positions // 4))
            if noisy and turn.speaker == USER:
                return [self._typed_in_chat(part, unpunctuated, typos, rng) for part in found]
            return list(found)

        for turn in step.dialogue.turns[max(0, step.turn - _LOOK_BACK) : step.turn]:
            memory.history.extendleft(parts(turn))
        own = parts(step.dialogue.turns[step.turn])
        *earlier, user = own[: rng.randint(1, len(own))]
        memory.history.extendleft(earlier)
        return user

    def _typed_in_chat(self, utterance: Utterance, unpunctuated: bool, typos: float, rng: random.Random) -> Utterance:
        words, offsets = [], []
        for word, (start, end) in zip(utterance.words, utterance.offsets):
            ends_clause = word in ".,?!" and not utterance.text[end : end + 1].strip()
            if not (unpunctuated and ends_clause):
                words.append((misspelt(word, rng) if rng.random() < typos else word).lower())
                offsets.append((start, end))
        return with_words(utterance.speaker, utterance.text, words, offsets, self.pieces(words))

    def _group(self, step: Step, slots: Sequence[SlotText], memory: Memory, rng: random.Random) -> Group:
        """Some of the domain's slots, and above all those that change."""
        gold = step.dialogue.turns[step.turn].state or {}

        def priority(slot: SlotText) -> float:
            value = gold.get(slot.name)
            changes = value != UNKNOWN and not is_settled(slot, memory.state.get(slot.name), value)
            return rng.random() + 0.7 * changes - 0.5 * (value == UNKNOWN)

        own = sorted((slot for slot in slots if slot.domain == step.domain), key=priority, reverse=True)
        count = GROUP_SIZE if rng.random() < 0.25 else self.usual_slots
        return Group(step.domain, own[:count])

    def _spoil(self, memory: Memory, group: Group, gold: dict[str, str], rng: random.Random) -> SlotText | None:
        """Loses one of the latest values, or puts another in its place."""
        right = [
            slot for slot in group.slots if gold.get(slot.name) and slot.name in memory.state and not slot.multiple
        ]
        if not right:
            return None
        slot = rng.choice([slot for slot in right if slot.name in memory.changed] or right)
        if slot.values and rng.random() < 0.3:
            memory.state[slot.name] = rng.choice(slot.values).text
        else:
            del memory.state[slot.name]
        return slot


class LazyRows(Sequence[Row]):
    """A row for each step, made when it is first asked for, since a run on a large corpus sees only a sample."""

    def __init__(self, steps: Sequence[Step], slots: Sequence[SlotText], make_row: RowMaker, seed: int) -> None:
        self._steps, self._slots, self._make_row, self._seed = steps, slots, make_row, seed
        self._made: dict[int, Row] = {}

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        if index not in self._made:
            rng = random.Random(f"{self._seed} {index}")
            self._made[index] = self._make_row(self._steps[index], self._slots, rng)
        return self._made[index]
