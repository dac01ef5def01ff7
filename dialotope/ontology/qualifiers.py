"""Finds the word that tells one slot from another with the same noun: the arrival of `arrival_time`."""

from collections.abc import Container, Sequence
from typing import Literal

from . import clues
from .clues import Shares
from .english import TOO_GENERAL, lemmas
from .mentions import Mention
from .phrases import asking, keywords, lead_words

_ROLES = frozenset("from to until till by before after near".split())
_AS_NOUNS = {
    "arrive": "arrival", "depart": "departure", "leave": "departure", "deliver": "delivery", "begin": "start",
    "finish": "end", "collect": "collection", "expire": "expiry", "kick off": "start", "wrap up": "end",
}  # fmt: skip
_LIGHT_VERBS = frozenset("make get take go set book find look see give schedule work put call".split())

# Where a qualifier may come from: words such as "arrive" or "from", any noun near the value, or any in its turn.
Reach = Literal["events", "near", "turns"]


def is_event(keyword: str) -> bool:
    return keyword in _AS_NOUNS or " " in keyword or keyword in ("start", "end", "return")


def _telling_words(mentions: Sequence[Mention], reach: Reach) -> Shares:
    found = []
    for mention in clues.sample(mentions):
        said = keywords(clues.frame(mention)) if reach == "turns" else lead_words(clues.before(mention))
        # "Check out on Friday" settles it, even where the question asks for both ends.
        found.append(said if any(map(is_event, said)) else said | keywords(asking(mention.question)))
    return clues.shares(found)


def qualifier(own: Sequence[Mention], others: Sequence[Mention], taken: Container[str], reach: Reach) -> str:
    """A word that these mentions have and the others lack, or ""."""
    ours, theirs = _telling_words(own, reach), _telling_words(others, reach)
    merits = {}
    for word, share in ours.items():
        noun, lead = _AS_NOUNS.get(word, word), share - 2 * theirs[word]
        if lead >= 0.2 and noun not in TOO_GENERAL and noun not in taken:
            if is_event(word):
                merits[noun] = 3 * lead
            elif reach != "events" and "NOUN" in lemmas(word) and word not in _LIGHT_VERBS:
                merits[noun] = lead * (0.7 if "VERB" in lemmas(word) else 1)
    role = clues.role(clues.sample(own), _ROLES)
    return max(merits, key=merits.__getitem__, default="" if role in taken else role)
