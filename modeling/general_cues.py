"""Words that settle which span a slot means, where a small encoder wavers: "4 shelves", or "not Thai"."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain

from .general_rows import Layout
from .general_slots import SlotText, match_key, match_keys
from .kinds import value_kind
from .refusals import is_refused
from .steps import Mention
from .words import split_words, word_runs

_NAMED = 3.0  # added to the logit of a span that its slot's name stands beside
_REACH = 3  # words before a span
_BREAKS = frozenset({",", ".", ";", "?", "!", "and", "but"})
_NEGATION = re.compile(r"\b(?:not|no|but|except|cant|dont)\b|n['’]t\b", re.IGNORECASE)


@lru_cache(maxsize=256)
def _own_words(slots: tuple[SlotText, ...]) -> list[set[str]]:
    """The keys of the words in each slot's name that no other name has."""
    names = [match_keys(slot.name_words) for slot in slots]
    counts = Counter(key for name in names for key in name)
    return [{key for key in name if counts[key] == 1} for name in names]


def _named_slot(layout: Layout, mention: Mention) -> int | None:
    """The slot whose name follows a number, or else comes shortly before the span."""
    own, words = _own_words(tuple(layout.slots)), mention.place.utterance.words

    def owner(at: int) -> int | None:
        return next((number for number, keys in enumerate(own) if match_key(words[at]) in keys), None)

    is_count = value_kind(mention.text) == "number"
    if is_count and mention.last + 1 < len(words) and (counted := owner(mention.last + 1)) is not None:
        return counted
    for at in range(mention.first - 1, max(mention.first - 1 - _REACH, -1), -1):
        if words[at].lower() in _BREAKS or value_kind(words[at]):
            break
        is_unit = at > 0 and value_kind(words[at - 1]) == "number"  # as in "4 shelves 2 doors"
        if (named := owner(at)) is not None and not is_unit:
            return named
    return None


def naming_bonus(layout: Layout, number: int, mention: Mention) -> float:
    if mention.place.utterance.speaker == "state" or not value_kind(mention.text):
        return 0.0
    named = _named_slot(layout, mention)
    return 0.0 if named is None else _NAMED if named == number else -_NAMED


def _in_user_turn(layout: Layout, value: str) -> list[Mention]:
    user = layout.places[0]
    return [Mention(user, first, last) for first, last in word_runs(value, user.utterance.words)]


def is_turned_down(layout: Layout, value: str) -> bool:
    """Whether the user says a value only to refuse it, as in "anything but Thai"."""
    found = _in_user_turn(layout, value)
    return bool(found) and all(map(is_refused, found))


def is_part_of_a_name(layout: Layout, value: str, pointed: Mention | None) -> bool:
    """Whether the user says a value only within a longer name, as York is within New York."""
    words, found = layout.places[0].utterance.words, _in_user_turn(layout, value)
    if not found or value_kind(value) is not None:
        return False
    listed = (word for option in layout.options for word in split_words(option.value)[0])
    known = match_keys(chain(listed, *((*slot.name_words, *slot.description_words) for slot in layout.slots)))

    def goes_on(at: int) -> bool:
        if not 0 <= at < len(words) or not words[at].istitle() or len(words[at]) <= 2:
            return False
        is_pointed = pointed is not None and pointed.place is layout.places[0] and pointed.first <= at <= pointed.last
        opens_sentence = at == 0 or words[at - 1] in ".?!"
        is_new = match_key(words[at]) not in {"", *known} and not value_kind(words[at])
        return is_new and (is_pointed or not opens_sentence)

    return all(words[first].istitle() and (goes_on(first - 1) or goes_on(last + 1)) for _, first, last in found)


def has_negation(text: str) -> bool:
    return _NEGATION.search(text) is not None
