"""One schema as different builders would write it: with other names, and with more or less said of each slot."""

import random
from dataclasses import replace
from functools import cache

from dialotope.modeling.general_slots import domain_words
from dialotope.modeling.kinds import common_kind
from dialotope.modeling.schema import Slot, Value
from dialotope.training.tracker.lessons import Step

from .schemas import sgd_paraphrases
from .sources import renamed

_ANSWERS = frozenset({"yes", "no", "true", "false"})
_SPLIT = 0.1  # the share of domains that become two
_PARTS = "customer details contact options preferences booking order request info general user extras".split()
_paraphrases = cache(sgd_paraphrases)


def _opened(slot: Slot) -> Slot:
    """A closed slot of numbers, times or names, as one that lists examples at most."""
    if slot.kind != "closed" or any(value.text.lower() in _ANSWERS for value in slot.values):
        return slot
    return replace(slot, kind=common_kind(value.text for value in slot.values) or "open")


def _examples(slot: Slot, said: str | None, style: str, rng: random.Random) -> list[Value]:
    if style == "none":
        return []
    values = rng.sample(slot.values, min(len(slot.values), 2 if style == "few" else 30))
    if style == "many" and said and said != "dontcare" and rng.random() < 0.7:  # as in an ontology from these logs
        values.insert(rng.randint(0, len(values)), Value(said.split("|")[0].split("; ")[0]))
    return values


def with_split_domain(step: Step, slots: list[Slot], rng: random.Random) -> tuple[Step, list[Slot]]:
    """Sometimes a few slots get a domain of their own, such as `customer`. A turn is then about both domains."""
    own = [slot for slot in slots if slot.domain == step.domain]
    if len(own) < 3 or not step.on_topic or rng.random() > _SPLIT:
        return step, slots
    moved = {slot.name: slot.name.removeprefix(f"{step.domain}-") for slot in rng.sample(own, len(own) // 2)}
    part = rng.choice(_PARTS if rng.random() < 0.7 else list(moved.values()))
    if any(slot.domain == part for slot in slots):
        return step, slots
    names = {name: f"{part}-{bare}" for name, bare in moved.items()}
    dialogue = renamed(step.dialogue, lambda name: names.get(name, name))
    split = [replace(slot, name=names[slot.name], domain=part) if slot.name in names else slot for slot in slots]
    return step._replace(dialogue=dialogue, domain=rng.choice([part, part, step.domain])), split


def reworded(step: Step, slots: list[Slot], rng: random.Random) -> tuple[Step, list[Slot]]:
    described, typed = rng.random() < 0.5, rng.random() < 0.6
    paraphrased, opened = rng.random() < 0.5, rng.choice([0, 0, 0.3, 1])
    (examples,) = rng.choices(["none", "few", "many"], [60, 25, 15])
    several_domains = len({slot.domain for slot in slots}) > 1
    flat = rng.random() < (0.06 if several_domains else 0.5)
    state, names, written = step.dialogue.turns[step.turn].state or {}, {}, []
    for slot in slots:
        name, description = slot.name.removeprefix(f"{slot.domain}-"), slot.description
        if paraphrased and slot.name in _paraphrases():
            name, description = rng.choice(_paraphrases()[slot.name])
        if several_domains or not flat:
            name = " ".join([*domain_words(slot.domain), name]) if flat else f"{slot.domain}-{name}"
        names[slot.name] = name if name not in names.values() else slot.name
        own = _opened(slot) if rng.random() < (0.5 if len(slot.values) > 12 else opened) else slot
        if own.kind == "closed":
            kind, values = own.kind, rng.sample(own.values, len(own.values))
        else:
            kind, values = own.kind if typed else "open", _examples(own, state.get(slot.name), examples, rng)
        domain = "" if flat else slot.domain
        written.append(
            Slot(names[slot.name], domain, kind, values, description=description * described, multiple=own.multiple)
        )
    so_far = replace(step.dialogue, turns=step.dialogue.turns[: step.turn + 1])
    dialogue = renamed(so_far, lambda name: names.get(name, f"unlisted {name}"))
    return step._replace(dialogue=dialogue, domain="" if flat else step.domain), written
