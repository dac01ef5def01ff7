"""Merges the spellings of a value: those with one key, and clear typos of a much more frequent value."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from wordfreq import get_frequency_dict

from ..modeling.value_matching import SHORTEST_TYPO, one_edit
from ..modeling.values import value_key
from .phrases import singular

_LONGEST = 40  # letters of a value that can be a typo
_TIMES_AS_OFTEN = 3
_REAL_WORD = 2e-7  # the least frequency in English of a word that people use
_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_WORD = 4
_KISS = re.compile(r"(.*\S) x{1,3}")
_KISSED = 3  # values that end in one, from which it is a habit and no model's name


def canonical_spellings(counts: Counter[str]) -> dict[str, str]:
    """For each spelling, the most frequent spelling of its value. A value with a digit or a symbol is never a typo."""
    usual: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for spelling, count in counts.most_common():
        usual.setdefault(value_key(spelling), spelling)
        totals[value_key(spelling)] += count

    by_deletion: dict[str, list[str]] = defaultdict(list)  # keys that are one edit apart share one of these
    for key, total in totals.most_common():
        if not key.isalpha() or not SHORTEST_TYPO <= len(key) <= _LONGEST:
            continue
        deletions = [key, *(key[:at] + key[at + 1 :] for at in range(len(key)))]
        neighbours = [other for deletion in deletions for other in by_deletion.get(deletion, ())]
        likelier = [other for other in neighbours if totals[other] >= _TIMES_AS_OFTEN * total and one_edit(key, other)]
        meant = max(likelier, key=totals.__getitem__, default=None)
        if meant and _has_typo(usual[key], usual[meant]):
            usual[key] = usual[meant]
        elif total >= _TIMES_AS_OFTEN:
            for deletion in deletions:
                by_deletion[deletion].append(key)
    kissed = {text: value_key(found[1]) for text in counts if (found := _KISS.fullmatch(text))}
    plain = {text: key for text, key in kissed.items() if totals[key] > counts[text]} if len(kissed) >= _KISSED else {}
    return {spelling: usual[plain.get(spelling, value_key(spelling))] for spelling in counts}


def restatements(values: Sequence[str], counts: Counter[str], nouns: Container[str], closed: bool) -> dict[str, str]:
    """For a value of one slot that only restates another, the more frequent of the two.

    It may add one of the slot's `nouns`, as "lemon cake" does to "lemon" and "Kansas City" does not to "Kansas".
    Among a few choices, it may be a slip.
    """
    usual: dict[str, str] = {}
    found = {}
    for value in sorted(values, key=lambda value: (-counts[value], value)):
        stem, _, last = value.rpartition(" ")
        key = value_key(stem if stem and last.islower() and singular(last) in nouns else value)
        if closed and counts[value] == 1 and key.isalpha() and len(key) >= SHORTEST_TYPO:
            key = next((other for other in usual if one_edit(key, other)), key)
        if usual.setdefault(key, value) != value:
            found[value] = usual[key]
    return found


def _has_typo(rare: str, frequent: str) -> bool:
    """Austria is no typo for Austrian, nor XXXL for XXL: a word that differs must be no real word, and no code."""
    frequencies = get_frequency_dict("en", "large")
    known = set(_WORD.findall(frequent.lower()))
    for word in _WORD.findall(rare):
        lower = word.lower()
        is_code = word.isupper() or len(word) < _SHORTEST_WORD or set(lower).isdisjoint("aeiouy")
        if lower not in known and not is_code and frequencies.get(lower, 0) < _REAL_WORD:
            return True
    return False
