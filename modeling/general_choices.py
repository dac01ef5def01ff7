"""Which of the system's offers a user means by "the second one", "the later one" or "the April one".

The encoder finds the offers and decides whether one is taken. It is poor at counting and comparing them.
"""

import re
from collections.abc import Sequence

from .general_cues import has_negation
from .general_rows import Layout, Part
from .general_slots import match_keys
from .kinds import value_kind
from .parsing import parse_value
from .steps import Mention, Utterance

_POSITIONS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1, "middle": 1}
_POINTER = re.compile(
    rf"\b({'|'.join(_POSITIONS)})"
    r"(?: (?:one|option|choice|slot|of (?:those|them|the two))\b|(?: please| thanks)?\s*(?:[,.!]|$))",
    re.IGNORECASE,
)
_IN_TIME = ("earlier earliest sooner soonest", "later latest")
_ENDS = {  # for each kind, the words for its least value and for its greatest
    "time": _IN_TIME,
    "date": _IN_TIME,
    "money": ("cheaper cheapest lower lowest", "dearer dearest pricier priciest higher highest"),
    "number": ("smaller smallest shorter shortest lower lowest", "bigger biggest larger largest longer longest"),
}
_OBJECTION = re.compile(r"\b(?:too|than)\b", re.IGNORECASE)
_OFFERED = 7.0  # how far below the best logit another of the offers may be


def chosen_offer(layout: Layout, ranked: Sequence[tuple[Mention, float]]) -> Mention | None:
    """One of the `ranked` spans, which come likeliest first, if the user's words leave no doubt."""
    user = layout.places[0].utterance
    objects = has_negation(user.own_text) or _OBJECTION.search(user.own_text)
    if objects or not ranked or ranked[0][0].place.segment != Part.SYSTEM:
        return None
    offers = _offers(ranked)
    if len(offers) < 2:
        return None
    return _by_position(offers, user) or _by_comparison(offers, user) or _by_shared_word(offers, user)


def _offers(ranked: Sequence[tuple[Mention, float]]) -> list[Mention]:
    """The spans that are like the best one, in the order in which they were said."""
    best, best_logit = ranked[0]
    offers: list[Mention] = []
    for mention, logit in ranked:
        is_alike = mention.place is best.place and value_kind(mention.text) == value_kind(best.text)
        is_apart = all(mention.last + 1 < other.first or other.last + 1 < mention.first for other in offers)
        if is_alike and is_apart and logit > best_logit - _OFFERED:
            offers.append(mention)
    return sorted(offers, key=lambda mention: mention.first)


def _by_position(offers: list[Mention], user: Utterance) -> Mention | None:
    positions = [_POSITIONS[pointer.lower()] for pointer in _POINTER.findall(user.own_text)]
    return offers[positions[0]] if len(positions) == 1 and positions[0] < len(offers) else None


def _by_comparison(offers: list[Mention], user: Utterance) -> Mention | None:
    """Only where the offers have no other value to compare, as "Monday at 5 pm or Friday at 9 am" has."""
    kind, said = value_kind(offers[0].text), {word.lower() for word in user.words}
    if kind not in _ENDS:
        return None
    wants_least, wants_greatest = (not said.isdisjoint(words.split()) for words in _ENDS[kind])
    between = offers[0].place.utterance.words[offers[0].last + 1 : offers[1].first]
    if wants_least == wants_greatest or any(map(value_kind, between)):
        return None
    sizes = [_size(offer.text, kind) for offer in offers]
    known = [size for size in sizes if size is not None]
    if len(known) == len(offers):
        return offers[known.index(min(known) if wants_least else max(known))]
    is_said_in_order = kind in ("date", "time")
    return offers[0 if wants_least else -1] if is_said_in_order else None


def _size(text: str, kind: str) -> float | None:
    value = parse_value(text, kind)
    if isinstance(value, str):  # a date or a time, whose digits are in order of their weight
        return float(re.sub(r"\D", "", value))
    return value["amount"] if isinstance(value, dict) else value


def _by_shared_word(offers: list[Mention], user: Utterance) -> Mention | None:
    said = match_keys(filter(str.isalpha, user.words)) - {"1"}  # the "one" of "that one"
    named = [offer for offer in offers if said & match_keys(offer.place.utterance.words[offer.first : offer.last + 1])]
    return named[0] if len(named) == 1 else None
