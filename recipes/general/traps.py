"""Changes to a schema after which a value that is said belongs to no slot of a row."""

import random
from collections.abc import Sequence
from dataclasses import replace

from dialotope.modeling.general_labels import UNKNOWN
from dialotope.modeling.general_slots import SlotText, domain_words, match_keys
from dialotope.modeling.names import spoken
from dialotope.modeling.schema import Slot
from dialotope.modeling.values import value_key
from dialotope.training.tracker.lessons import Step

from .sources import Lesson

_CANDIDATES = 6  # of which the rival is the one that is most like the dialogue's own domain
_MOST_RIVALS = 4
_TURNED = 0.55  # the share of turns with a change whose row is the rival's
_UNLISTED = 0.1  # the share of turns that name a closed value, which is then taken off its list


def _domains(lessons: Sequence[Lesson]) -> list[list[Slot]]:
    domains: dict[str, dict[str, Slot]] = {}
    for lesson in lessons:
        for slot in lesson.slots:
            domains.setdefault(slot.domain, {})[slot.name] = slot
    return [list(slots.values()) for domain, slots in domains.items() if domain]


def _name_keys(slots: Sequence[Slot]) -> set[str]:
    return match_keys(word for slot in slots for word in spoken(slot.name).split())


def _may_be_one_topic(first: str, second: str) -> bool:
    """As `Hotels_1` and `hotel_search` may be, while `hotel_book` and `hotel_search` are two."""
    mine, theirs = match_keys(domain_words(first)), match_keys(domain_words(second))
    return mine <= theirs or theirs <= mine


def _as_seen_by(rival: list[Slot], step: Step) -> Step:
    """Its row teaches the topic alone. Taught to keep as well, slots also missed values of their own domain."""
    turns = step.dialogue.turns[: step.turn + 1]
    unknown = {slot.name: UNKNOWN for slot in rival}
    turns[-1] = replace(turns[-1], state=(turns[-1].state or {}) | unknown)
    return Step(replace(step.dialogue, turns=turns), step.turn, rival[0].domain, changes=0, on_topic=False)


class Rivals:
    """Domains of other dialogues, from any of several sets of them."""

    def __init__(self, *sets: Sequence[Lesson]) -> None:
        self._pools = [pool for pool in map(_domains, sets) if len(pool) > 1]

    def added_to(self, step: Step, slots: list[Slot], rng: random.Random) -> tuple[Step, list[Slot]]:
        """The step with a wider schema, and sometimes as it bears on the new domain that is most like its own."""
        pool, own_keys = rng.choice(self._pools), _name_keys([slot for slot in slots if slot.domain == step.domain])
        drawn = rng.sample(pool, min(len(pool), _CANDIDATES))
        domains = {slot.domain for slot in slots}
        rivals = [rival for rival in drawn if not any(_may_be_one_topic(rival[0].domain, own) for own in domains)]
        rivals.sort(key=lambda rival: -len(own_keys & _name_keys(rival)))
        if rivals and step.changes and rng.random() < _TURNED:
            step = _as_seen_by(rivals[0], step)
        return step, [*slots, *(slot for rival in rivals[: rng.randint(1, _MOST_RIVALS)] for slot in rival)]


def with_unlisted_value(step: Step, slots: list[Slot], rng: random.Random) -> tuple[Step, list[Slot]]:
    """Sometimes a closed slot loses the value that the user has just named, and so stays empty."""
    earlier, turn = step.dialogue.turns[: step.turn], step.dialogue.turns[step.turn]
    state, held = turn.state or {}, {name for before in earlier for name in before.state or ()}

    def is_named(slot: Slot) -> bool:
        is_choice = slot.closed and not slot.multiple and len(slot.values) > 2
        is_new = slot.domain == step.domain and slot.name not in held and bool(state.get(slot.name))
        is_said = is_new and state[slot.name].lower() in turn.text.lower()
        return is_choice and is_said and not SlotText(slot).answers_yes_or_no

    named = list(filter(is_named, slots))
    if not named or rng.random() > _UNLISTED:
        return step, slots
    slot = rng.choice(named)
    shorter = replace(slot, values=[v for v in slot.values if value_key(v.text) != value_key(state[slot.name])])
    without = replace(turn, state={name: value for name, value in state.items() if name != slot.name})
    dialogue = replace(step.dialogue, turns=[*earlier, without])
    return step._replace(dialogue=dialogue), [shorter if other is slot else other for other in slots]
