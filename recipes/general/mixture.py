"""Draws training rows from the corpora and the made-up chats."""

import random
from collections import Counter
from collections.abc import Sequence

from dialotope.modeling.general_slots import SlotText
from dialotope.modeling.schema import Slot
from dialotope.modeling.steps import Row
from dialotope.training.tracker.lessons import RowMaker, Step, steps_of

from .. import tracking_chats, written_chats
from .sources import Lesson, source
from .traps import Rivals, with_unlisted_value
from .wordings import reworded, with_split_domain

TEMPLATED, WRITTEN = "made-up, from templates", "made-up, written out"
# The weights of turns, where one that changes one slot has 1.
_SEVERAL = 1.8  # it changes more than one, which have to be told apart
_UNCHANGED = 0.3
_TEMPTING = 0.8  # it changes another domain, whose values this one must leave alone; less if there are many
_ELSEWHERE = 0.08  # it changes nothing, and the talk is of another domain


def _lessons(name: str, count: int, seed: int) -> list[Lesson]:
    if name == TEMPLATED:
        return [Lesson(ontology.slots, dialogue) for ontology, dialogue in tracking_chats.dialogues(count, seed)]
    if name == WRITTEN:  # they are few, so each comes again with other values and another wording of its schema
        once = list(written_chats.dialogues())
        copies = round(count / sum(len(dialogue.user_turns()) for _, dialogue in once) + 0.5)
        again = [lesson for copy in range(1, copies) for lesson in written_chats.dialogues(100 * seed + copy)]
        return [Lesson(*lesson) for lesson in once + again]
    return source(name)


def _weight(step: Step, active: Step | None, unchanged: float, domains: int) -> float:
    """`active` is the latest step that changed something, this turn's included."""
    if step.changes:
        return 1.0 if step.changes == 1 else _SEVERAL
    if active is None or active.domain == step.domain:
        return unchanged
    return _TEMPTING / (domains - 1) ** 2 if active.turn == step.turn else _ELSEWHERE


def _draw(lessons: Sequence[Lesson], count: int, name: str, rng: random.Random) -> list[tuple[Step, list[Slot]]]:
    """Rare domains are drawn more often than their share, since it is the number of schemas that teaches."""
    unchanged = 0.8 if name in (TEMPLATED, WRITTEN) else _UNCHANGED  # made-up turns that change nothing are traps
    steps, weights = [], []
    for slots, dialogue in rng.sample(lessons, min(len(lessons), count)):
        own = list(steps_of(dialogue, {slot.name: slot.domain for slot in slots}))
        domains = len({slot.domain for slot in slots})
        changing, active = {step.turn: step for step in own if step.changes}, None
        for step in own:
            active = changing.get(step.turn, active)
            steps.append((step, slots))
            weights.append(_weight(step, active, unchanged, domains))
    sizes = Counter(step.domain for step, _ in steps)
    keys = [rng.expovariate(weight / sizes[step.domain] ** 0.4) for weight, (step, _) in zip(weights, steps)]
    order = sorted(range(len(steps)), key=keys.__getitem__)
    return [steps[index] for index in order[:count]]


def mixed_rows(
    shares: dict[str, float], count: int, rivalled: float, make_row: RowMaker, seed: int
) -> dict[str, list[Row]]:
    """`rivalled` is the share of rows whose schema gains domains that the dialogue does not use."""
    rows: dict[str, list[Row]] = {name: [] for name in shares}
    written = [Lesson(*lesson) for lesson in written_chats.dialogues()]
    for name, share in shares.items():
        own = round(count * share / sum(shares.values()))
        lessons, rng = _lessons(name, own, seed), random.Random(f"{seed} {name}")
        rivals = Rivals(lessons, written)
        for step, slots in _draw(lessons, own, name, rng):
            step, slots = with_split_domain(step, slots, rng)
            if rng.random() < rivalled:
                step, slots = rivals.added_to(step, slots, rng)
            step, slots = with_unlisted_value(*reworded(step, slots, rng), rng)
            rows[name].append(make_row(step, list(map(SlotText, slots)), rng))
    return rows
