"""A schema as the general tracker reads it: each slot as a few words, in groups that share one pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from .kinds import can_be, value_kind
from .names import spoken, spoken_domain
from .parsing import Canonical, parse_value
from .parsing_numbers import NUMBER_WORDS
from .schema import Slot
from .values import LIST_SEPARATOR, value_key
from .words import split_words

MOST_SLOTS = 1000
GROUP_SIZE = 12
_NAME_WORDS, _DESCRIPTION_WORDS = 8, 8
_DIGITS = {word: str(number) for word, number in NUMBER_WORDS.items()}
_LEADING_NUMBER = re.compile(r"\d+(?:[.:]\d+)?")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_STEM = 5  # letters, so that "arriving" is like "arrival"
_ANSWERS = {"true": "yes", "false": "no"}
_FILLERS = frozenset(
    "a an the of for on at by and or is are be was it its s this that which who whether if what with as will would "
    "do does has have i you your we my their user customer e g etc please yes no".split()
)


def plain_word(word: str) -> str:
    """In lower case, and a number's word as digits."""
    word = word.lower()
    return _DIGITS.get(word, word)


@lru_cache(maxsize=1 << 16)
def match_key(word: str) -> str:
    """What a word of the schema and a word of the dialogue share if they are the same. It is empty for a filler."""
    word = plain_word(word)
    if word in _FILLERS or not word[0].isalnum():
        return ""
    if number := _LEADING_NUMBER.match(word):  # 7pm and 7:00 are like 7
        return number[0].removesuffix(":00")
    return _ENDING.sub("", word)[:_STEM] if word.isalpha() else word


def match_keys(words: Iterable[str]) -> set[str]:
    return set(map(match_key, words)) - {""}


def domain_words(domain: str) -> list[str]:
    """`RentalCars_1` as "rental" and "cars"."""
    return split_words(spoken_domain(domain))[0]


def admits(kind: str, text: str) -> bool:
    """Whether a slot that is not closed can hold this. "Christmas" has no form of its own, and may be a date."""
    if not any(map(str.isalnum, text)):
        return False
    if can_be(text, kind):
        return True
    return kind in ("date", "time") and value_kind(text) is None


class Listed(NamedTuple):
    """A value that the schema lists."""

    text: str
    words: list[str]
    keys: set[str]  # of its words and of its variants' words


class SlotText:
    """The words that stand for a slot in the encoder's input."""

    def __init__(self, slot: Slot) -> None:
        self.name, self.domain, self.multiple = slot.name, slot.domain, slot.multiple
        self.kind = "open" if slot.kind == "closed" and not slot.closed else slot.kind
        own_name = slot.name.removeprefix(f"{slot.domain}-")
        self.name_words = (split_words(spoken(own_name))[0] or [own_name])[-_NAME_WORDS:]
        self.description_words = self._new_words(slot.description)
        self.values: list[Listed] = []
        self.spellings = slot.spellings()
        self._with_word: dict[str, list[int]] = defaultdict(list)
        for value in slot.values:
            if self.spellings[value_key(value.text)] == value.text:
                self._add(value.text, value.variants)
        for example in () if self.closed or slot.sensitive else slot.examples:
            if value_key(example.value) not in self.spellings:
                self.spellings[value_key(example.value)] = example.value
                self._add(example.value, ())

    def _new_words(self, description: str) -> list[str]:
        """What a description adds to the name. Fillers would double the input's length, and say little."""
        seen, words = match_keys(self.name_words), []
        for word in split_words(description.lower())[0]:
            if match_key(word) and match_key(word) not in seen and word != "in":
                seen.add(match_key(word))
                words.append(word)
        return words[:_DESCRIPTION_WORDS]

    def _add(self, text: str, variants: Sequence[str]) -> None:
        if self.closed and self.multiple and LIST_SEPARATOR in text:
            raise ValueError(f"{self.name} holds a list, so its values cannot have {LIST_SEPARATOR!r} in them")
        words = split_words(_ANSWERS.get(text.lower(), text))[0]
        if not words:
            return
        keys = match_keys([*words, *split_words(" ".join(variants))[0]])
        for key in keys:
            self._with_word[key].append(len(self.values))
        self.values.append(Listed(text, words, keys))

    @property
    def closed(self) -> bool:
        return self.kind == "closed"

    @cached_property
    def answers_yes_or_no(self) -> bool:
        return any(value.words[0].lower() in _ANSWERS.values() and len(value.words) == 1 for value in self.values)

    @cached_property
    def numbers(self) -> list[tuple[Canonical | None, str]]:
        """Each value with the number that it is, if all of them are plain numbers."""
        plain = all(plain_word(value.text).isdecimal() for value in self.values)
        return [(parse_value(value.text, "number"), value.text) for value in self.values] if plain else []

    def likeliest(self, count: int, recent: set[str], older: set[str]) -> list[Listed]:
        """The first `count` values, after those whose words are in sight. `recent` and `older` are match keys."""
        if len(self.values) <= count:
            return self.values
        least = 0.0 if self.closed else 0.99  # an open slot's example helps only if all of it was said

        def in_sight(index: int) -> float:
            keys = self.values[index].keys
            share = max(len(keys & recent), 0.995 * len(keys & older)) / len(keys)
            return share + 0.001 * len(keys) if share > least else 0.0

        touched = sorted({index for key in recent | older for index in self._with_word.get(key, ())})
        said = sorted(filter(in_sight, touched), key=in_sight, reverse=True)
        chosen = list(dict.fromkeys([*said, *range(count)]))[:count]
        return [self.values[index] for index in sorted(chosen)]


class Group(NamedTuple):
    """Slots of one domain that are read together."""

    domain: str
    slots: list[SlotText]


def slot_groups(slots: Iterable[SlotText]) -> list[Group]:
    """The groups follow from the slots' names alone, so the order of a schema changes nothing."""
    domains: dict[str, list[SlotText]] = defaultdict(list)
    for slot in sorted(slots, key=lambda slot: (slot.domain, slot.name)):
        domains[slot.domain].append(slot)
    groups = []
    for domain, own in domains.items():
        count = -(-len(own) // GROUP_SIZE)
        bounds = [len(own) * part // count for part in range(count + 1)]
        groups += [Group(domain, own[start:end]) for start, end in pairwise(bounds)]
    return groups
