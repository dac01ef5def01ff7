"""The words that settle a mention's role where its value cannot: from Ely or to Ely, 2 beds or 2 baths."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..modeling.kinds import value_kind
from .clues import MEASURED_IN
from .english import PLAIN
from .phrases import asking, can_be_noun, singular

FROM, TO = "from", "to"
_DIRECTION = re.compile(r"\b(?:(from|after)|to|until|till|before)\s+(?:the\s+)?$", re.IGNORECASE)
_AFTER_NUMBER = re.compile(r"[ -]?([a-z]+)(?: ([a-z]+))?", re.IGNORECASE)
_HOW_MANY = re.compile(r"\bhow many(?= )", re.IGNORECASE)
_A_PARTY = "people person ppl pax adult guest passenger traveller traveler rider diner friend ticket seat spot"
# Units that count the same thing, as tickets and seats do, each with that thing.
_SIZES = MEASURED_IN | {"night": "duration", "point": "rating"} | dict.fromkeys(_A_PARTY.split(), "people")
_STEM = 3  # letters by which other units are known, so that beds are bedrooms
_MOST_UNITS, _MOST_RIVALS = 200, 24  # the commonest count; these bound the work on long lists of amounts
_FEWEST = 3  # mentions of a unit


def _unit(text: str, end: int) -> str:
    """What the words from `end` on count: the people of "2 economy seats", or the first letters of another noun."""
    found = _AFTER_NUMBER.match(text, end)
    if not found:
        return ""
    first, second = (singular(word.lower()) for word in found.groups(""))
    if first in _SIZES or first in PLAIN:
        return _SIZES.get(first, "")
    noun = next(filter(can_be_noun, (first, second)), "")
    return _SIZES.get(second, noun[:_STEM])


def cue(text: str, start: int, end: int, question: str) -> str:
    """For a bare number, what it counts, by the next words or else by the question; FROM or TO after such a word."""
    value = text[start:end]
    if " " not in value and value_kind(value) in ("number", "money"):
        asked = asking(question)
        wanted = [_unit(asked, found.end()) for found in _HOW_MANY.finditer(asked)]
        if unit := _unit(text, end) or (wanted[0] if len(wanted) == 1 else ""):
            return unit
    found = _DIRECTION.search(text, max(0, start - 14), start)
    return "" if not found else FROM if found[1] else TO


def rivalry(
    cues: Sequence[str], dialogues: Sequence[int], values: Sequence[int]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Numbers the cues that have a rival, from 1. The matrix has 1 for rivals, and -1 for a cue with itself.

    FROM and TO are rivals, and so are two units of which dialogues often give different amounts. A count of people or
    a measure is the rival of every other unit, since no other word means the same.
    """
    counts = Counter(cues)
    units = {name for name, count in counts.most_common(_MOST_UNITS) if count >= _FEWEST} - {"", FROM, TO}
    amounts: dict[int, dict[str, int]] = defaultdict(dict)  # for a dialogue, by unit
    for name, dialogue, value in zip(cues, dialogues, values):
        if name in units:
            amounts[dialogue][name] = value
    together = Counter((a, b) for own in amounts.values() for a, b in combinations(sorted(own), 2) if own[a] != own[b])
    sizes = set(_SIZES.values())
    rarer = {pair: min(counts[name] for name in pair) for pair in combinations(sorted(units), 2)}
    rivals = [pair for pair in rarer if together[pair] >= max(2, 0.15 * rarer[pair]) or not sizes.isdisjoint(pair)]
    rivals = [(FROM, TO), *sorted(rivals, key=rarer.__getitem__, reverse=True)[:_MOST_RIVALS]]
    numbers = {name: number for number, name in enumerate(sorted({name for pair in rivals for name in pair}), 1)}
    matrix = np.diag([0.0, *[-1.0] * len(numbers)])
    for a, b in rivals:
        matrix[numbers[a], numbers[b]] = matrix[numbers[b], numbers[a]] = 1
    return np.array([numbers.get(name, 0) for name in cues]), matrix
