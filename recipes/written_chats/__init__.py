"""Short conversations for the general tracker, each written out on its own by a language model, and model-labelled.

Templates teach a behaviour in bulk, and these teach the ways in which it is worded. A file in text/ looks like this:

    == cake order
    flavour (open): The taste of the sponge | lemon, red velvet, coffee and walnut
    box (closed): How it is packed | plain, gift
    toppings (open, multiple): What goes on top | sprinkles, fudge, berries
    day (date): When it is collected
    --
    U: a [flavour: lemon] one with [toppings: fudge], not [~flavour: coffee], and [box: wrapped up nicely = gift]
    S: I can do [day: Monday] or [day: Thursday].
    U: the later one, and lose the fudge {day = Thursday} {toppings =}

A user's `[slot: text]` sets the slot, or adds to its list; `[~slot: text]` and the system's mentions set nothing.
Braces set a slot outright: to a list joined by "; ", to dontcare, or to nothing. A slot `taxi/day` has its own domain.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from dialotope.datasets_scripts.dialogue import SYSTEM, USER, Dialogue, Span, Turn
from dialotope.modeling.schema import KINDS, Slot, Value
from dialotope.modeling.values import DONTCARE, LIST_SEPARATOR

CREDIT = "Short conversations that a language model wrote (model-labelled), Apache-2.0"
_SLOT = re.compile(r"([\w/ ]+) \((\w+)(, multiple)?\): ([^|]*)(?:\| (.+))?")
_MENTION = re.compile(r"\[(~?)([\w/ ]+): ([^\]=]+?)(?: = ([^\]]+))?\]")
_SETTING = re.compile(r" *\{([\w/ ]+?) ?= ?([^}]*)\}")
_SPEAKERS = {"U": USER, "S": SYSTEM}


def _slot(line: str, topic: str) -> tuple[str, Slot]:
    found = _SLOT.fullmatch(line)
    if not found or found[2] not in KINDS or (found[2] == "closed" and not found[5]):
        raise ValueError(f"not a slot: {line}")
    domain, _, name = found[1].rpartition("/")
    values = [Value(text) for text in found[5].split(", ")] if found[5] else []
    domain = domain or topic
    slot = Slot(f"{domain}-{name}", domain, found[2], values, description=found[4].strip(), multiple=bool(found[3]))
    return found[1], slot


def _turn(line: str, slots: dict[str, Slot], before: dict[str, str]) -> Turn:
    speaker, marked = _SPEAKERS[line[0]], _SETTING.sub("", line[3:])
    text, spans, state, position = "", [], dict(before), 0
    for mention in _MENTION.finditer(marked):
        aside, slot, said = mention[1], slots[mention[2]], mention[3]
        text += marked[position : mention.start()] + said
        position = mention.end()
        if not aside:
            spans.append(Span(len(text) - len(said), len(text), slot.name))
            held = [state[slot.name]] if slot.multiple and state.get(slot.name, DONTCARE) != DONTCARE else []
            state[slot.name] = LIST_SEPARATOR.join([*held, mention[4] or said])
    state |= {slots[name].name: value.strip() for name, value in _SETTING.findall(line)}
    state = {name: value for name, value in state.items() if value}
    return Turn(speaker, text + marked[position:], spans, state if speaker == USER else None)


def _check(turns: list[Turn], slots: dict[str, Slot]) -> None:
    """The latest turn has no stray markup, and each value of its state is a closed slot's own, or was said."""
    said = " ".join(turn.text for turn in turns).lower()
    if re.search(r"[][{}]", turns[-1].text):
        raise ValueError("stray markup")
    for slot in slots.values():
        for item in (turns[-1].state or {}).get(slot.name, DONTCARE).split(LIST_SEPARATOR):
            own = [value.text.lower() for value in slot.values]
            if item != DONTCARE and item.lower() not in (own if slot.closed else said):
                raise ValueError(f"{slot.name} cannot hold {item!r}")


def _dialogue(name: str, lines: list[str], slots: dict[str, Slot]) -> Dialogue:
    turns: list[Turn] = []
    state: dict[str, str] = {}
    for line in lines:
        try:
            turns.append(_turn(line, slots, state))
            _check(turns, slots)
        except (KeyError, ValueError) as error:
            raise ValueError(f"{name}: {error!r} in: {line}") from None
        state = state if turns[-1].state is None else turns[-1].state
    return Dialogue(name, turns)


def _with_other_values(block: str, slots: dict[str, Slot], rng: random.Random) -> str:
    """An open slot's value becomes another of its examples, unless some word of it is also said apart from it.

    One that braces set stays too, since the user may have chosen it by its meaning.
    """
    for _, name, said, _ in _MENTION.findall(block):
        unused = [value.text for value in slots[name].values if value.text.lower() not in block.lower()]
        whole = re.compile(rf"(?<=: ){re.escape(said)}(?=\])")
        rest = whole.sub("", block).lower()
        said_apart = any(word in rest for word in said.lower().split())
        if slots[name].kind == "open" and unused and not said_apart and rng.random() < 0.5:
            block = whole.sub(rng.choice(unused).replace("\\", ""), block)
    return block


def dialogues(seed: int | None = None, pattern: str = "*.txt") -> Iterator[tuple[list[Slot], Dialogue]]:
    """Each conversation with its slots. With a `seed`, some of the values are changed."""
    rng = random.Random(seed)
    for file in sorted(Path(__file__).with_name("text").glob(pattern)):
        for section in re.split(r"^== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            header, *blocks = section.strip().split("\n--\n")
            topic, *slot_lines = header.strip().splitlines()
            slots = dict(_slot(line, topic) for line in slot_lines)
            for number, block in enumerate(blocks, 1):
                text = block if seed is None else _with_other_values(block, slots, rng)
                yield list(slots.values()), _dialogue(f"{topic} {number}", text.strip().splitlines(), slots)
