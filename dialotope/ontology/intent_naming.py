"""Names intents from their requests, as a verb and its object: `cancel_order`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor

from .clues import common_nouns
from .english import AUXILIARIES, QUESTION_WORDS, TOO_GENERAL, words
from .phrases import Phrase, can_be_noun, is_participle, phrases, singular
from .sentences import SentenceEncoder

_READ = 200  # requests of an intent
_VERBS, _OBJECTS = 4, 6  # the commonest, which are tried together
_SET_PHRASE = 0.2  # the share of requests that have two words together, if they are a name for one thing
_MADE_UP = 0.1  # what any other pair of words costs, so that it serves only where the plain name is taken or misleads
_SAME_VERB = {"want": "get", "look": "find", "search": "find", "seek": "find"}
_ACQUIRING = ("get", "order", "buy", "purchase")
_EMPTY_VERBS = frozenset("be go come do feel seem happen keep take use work say put".split())
_TROUBLE = frozenset(
    "not t cant wont doesnt never lost stolen stole missing wrong broken broke fraud hacked problem issue error".split()
)
_IMPLIED = ("get", "check", "report")  # for a wish, a question and a complaint that have no verb of action


class Wording(NamedTuple):
    """What is said in one intent's dialogues."""

    requests: list[str]
    replies: list[str]


class Name(NamedTuple):
    verb: str
    thing: str
    article: str  # as the description puts it before `thing`
    merit: float

    @property
    def identifier(self) -> str:
        return "_".join([self.verb, *self.thing.split()])

    @property
    def sense(self) -> tuple[str, str]:
        """The same for names that say the same, as `get_flowers` and `order_flower` do."""
        verb = "get" if self.verb in _ACQUIRING else self.verb
        return verb, " ".join(map(singular, self.thing.split()))

    @property
    def description(self) -> str:
        return " ".join(f"The user wants to {self.verb} {self.article} {self.thing}".split())


def _verb(phrase: Phrase, request: str) -> str:
    if phrase.verb and phrase.verb not in _EMPTY_VERBS:
        return _SAME_VERB.get(phrase.verb, phrase.verb)
    said = words(request)
    is_question = "?" in request or said[0] in AUXILIARIES or not QUESTION_WORDS.isdisjoint(said) or "tell" in said
    is_trouble = any(
        word in _TROUBLE or (before in AUXILIARIES and is_participle(word)) for before, word in pairwise(["", *said])
    )
    if is_trouble and not phrase.verb and not is_question:
        return "report"
    return "check" if is_question or not AUXILIARIES.isdisjoint(said) else "get"


def _things(phrase: Phrase) -> list[str]:
    """Its noun, alone and with the word before."""
    noun = singular(phrase.words[-1])
    return [noun, f"{phrase.words[-2]} {noun}"] if len(phrase.words) > 1 else [noun]


class _Usage:
    """The share of an intent's requests that have each verb, each thing, and each verb with a thing as its object."""

    def __init__(self, requests: Sequence[str], replies: Sequence[str]) -> None:
        self.verbs: dict[str, float] = defaultdict(float)
        self.things: dict[str, float] = defaultdict(float)
        self.pairs: dict[tuple[str, str], float] = defaultdict(float)
        self.articles: dict[str, Counter[str]] = defaultdict(Counter)
        self.forms: dict[str, Counter[str]] = defaultdict(Counter)
        self.in_replies = common_nouns(replies)
        for request in requests:
            found = phrases(request, commands=True)
            # Beside a stated wish, the rest is background: "I saw the doctor today. I need my prescription."
            objects = [phrase for phrase in found if phrase.is_object and phrase.verb not in _EMPTY_VERBS]
            objects = objects or [phrase for phrase in found if phrase.is_object or not phrase.verb]
            verbs = {_verb(phrase, request) for phrase in objects}
            things = {thing for phrase in found for thing in _things(phrase)}
            things.update(singular(word) for phrase in found for word in phrase.words[:-1])
            things.update(filter(is_participle, words(request)))  # these can only modify: a "lost" card
            pairs = {(_verb(phrase, request), thing) for phrase in objects for thing in _things(phrase)}
            for verb in sorted(verbs):
                self.verbs[verb] += 1 / len(requests)
            for thing in sorted(things):
                self.things[thing] += 1 / len(requests)
            for pair in pairs:
                self.pairs[pair] += 1 / len(requests)
            for phrase in found:
                self.articles[singular(phrase.words[-1])][phrase.before] += 1
                self.forms[singular(phrase.words[-1])][phrase.words[-1]] += 1

    def name(self, verb: str, thing: str, merit: float) -> Name:
        """The noun is plural where users nearly always say it so."""
        *modifier, noun = thing.split()
        forms = self.forms[noun]
        plural = forms[noun] < 0.15 * forms.total()
        if plural:
            thing = " ".join([*modifier, forms.most_common(1)[0][0]])
        articles = self.articles[noun]
        counts = {
            "their": articles["my"] + articles["our"],
            "the": articles["the"],
            "a": articles["a"] + articles["an"],
        }
        article = max(counts, key=counts.__getitem__) if any(counts.values()) else ""
        if article == "a":
            article = "" if plural else "an" if thing[0] in "aeio" else "a"
        return Name(verb, thing, article, merit)


def _commonest(shares: dict[str, float], count: int) -> list[str]:
    return sorted(shares, key=lambda item: -shares[item])[:count]


def _no_repeats(verb: str, thing: str) -> bool:
    said = [verb, *map(singular, thing.split())]
    return len(set(said)) == len(said)


def _candidates(usage: _Usage) -> list[tuple[str, str]]:
    verbs, things = _commonest(usage.verbs, _VERBS), _commonest(usage.things, _OBJECTS)
    nouns = [thing for thing in things if " " not in thing and usage.forms[thing]]
    objects = [thing for thing in things if " " in thing or thing in nouns]
    # Two frequent nouns may name more than either: an "appointment" with a "doctor".
    objects += [f"{a} {b}" for a in things[:4] for b in nouns[:3] if " " not in a and a != b]
    return [(verb, thing) for verb in verbs for thing in dict.fromkeys(objects) if _no_repeats(verb, thing)]


def _by_usage(usage: _Usage, verb: str, thing: str) -> float:
    """How far users put it that way, and the system takes the noun up."""
    *modifier, noun = thing.split()
    said = usage.things.get(thing, 0.0)
    if modifier:
        said = max(said, 0.6 * min(usage.things[modifier[0]], usage.things[noun]))
    governed = max(usage.pairs.get((verb, thing), 0.0), usage.pairs.get((verb, noun), 0.0))
    vague = 0.04 * (verb in _IMPLIED) + 0.08 * any(not (can_be_noun(w) or is_participle(w)) for w in modifier)
    by_users = 0.35 * said**0.5 + 0.3 * governed**0.5 + 0.15 * usage.verbs[verb] ** 0.5
    by_system = 0.15 * (noun not in TOO_GENERAL) * usage.in_replies[noun] ** 0.5
    never_said = 0.1 * (governed < 0.03 and verb not in _IMPLIED)  # "make a hotel reservation" makes no hotel
    needless = len(modifier) * (0.03 if usage.things.get(thing, 0.0) >= _SET_PHRASE else _MADE_UP)
    return by_users + by_system - vague - never_said - needless


def intent_names(wordings: Sequence[Wording], centres: Tensor, encoder: SentenceEncoder) -> list[list[Name]]:
    """For each intent, the names that it could have, the best first. `centres` are the intents' mean vectors."""
    ranked = []
    for number, (requests, replies) in enumerate(wordings):
        usage = _Usage(requests[:: len(requests) // _READ + 1], replies)
        candidates = sorted(_candidates(usage), key=lambda pair: -_by_usage(usage, *pair))[:24]
        likeness = encoder([f"{verb} {thing}" for verb, thing in candidates]) @ centres.T
        # A name that suits another intent better would mislead.
        meaning = likeness[:, number] - 0.5 * (likeness.amax(1) - likeness[:, number])
        names = [usage.name(*pair, fit + _by_usage(usage, *pair)) for pair, fit in zip(candidates, meaning.tolist())]
        ranked.append(sorted(names, key=lambda name: -name.merit))
    return ranked
