"""Gathers slots into domains by their topics, and names each domain by what its dialogues are about."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster
from torch import Tensor
from torch.nn import functional

from ..modeling.kinds import value_kind
from .clues import Shares, common_nouns
from .english import TOO_GENERAL, lemmas, words
from .evidence import Facts
from .findings import Request
from .grouping import tree
from .mentions import Mention
from .phrases import asking, singular
from .requests import LONGEST, Opening
from .sentences import SentenceEncoder
from .similarity import views
from .slots import Draft, words_of_values
from .stand_ins import Values, general

_ONE_DOMAIN = (0.28, 0.7)  # the least mean similarity of topics within a domain, from scant evidence to ample
_LONE = 0.55  # what lone utterances count for as evidence, where dialogues count for 1
_READ = 100  # mentions of a domain
_EMBEDDED = 12  # texts of a domain
_CANDIDATES = 12
_OF_ANY_DOMAIN = frozenset(
    "person people budget price cost amount place location city town area hour minute id star reservation "
    "booking rating size".split()
)
_MANY = 0.3  # the share of a domain's requests from which a noun is its topic
_ONE_TASK = 12  # turns after a request; later ones may be about something else
_TOO_RARE = 0.1  # the share of its texts that must have a noun, if it is to name a domain


def domain_members(drafts: list[Draft], vectors: Tensor, facts: Facts) -> list[list[Draft]]:
    """Many mentions, and the system's turns around them, bear out finer domains."""
    if len(drafts) < 2:
        return [[own] for own in drafts]
    topics = torch.stack([views(vectors[own.rows[:5000]])["topic"].float().mean(0) for own in drafts])
    amount = np.interp(np.log(len(facts.asked)), np.log([200, 3000]), [0, 1])
    least = np.interp(amount * np.interp(facts.in_dialogue, [0, 1], [_LONE, 1]), [0, 1], _ONE_DOMAIN)
    members = defaultdict(list)
    labels = fcluster(tree(functional.normalize(topics), "average"), 1 - least, "distance")
    for own, domain in zip(drafts, labels):
        members[domain].append(own)
    return list(members.values())


def _of_common_things(members: list[Draft]) -> list[Draft]:
    """The slots whose values are common words, the largest first."""
    common = [own for own in members if own.kind in ("open", "closed") and not own.is_proper]
    return sorted(common, key=lambda own: -len(own.rows))


def _values_by_turn(members: list[Draft], dialogues: Container[int]) -> dict[tuple[int, int], Values]:
    """The main slot's values give way to its noun, as tulips do to flowers. To name a doctor is not to ask for one."""
    found: dict[tuple[int, int], Values] = defaultdict(list)
    main = next(iter(_of_common_things(members)), None)
    for own in members:
        noun = own.name.noun if own is main else ""
        for mention in own.mentions:
            if mention.dialogue in dialogues and mention.end <= LONGEST:
                found[mention[:2]].append((mention, noun))
    for values in found.values():
        values.sort(key=lambda value: -value[0].start)
    return found


def _requested(mentions: Sequence[Mention], requests: Sequence[Request]) -> Shares:
    """The objects of the intents that many of these mentions serve: the van of `hire_van`."""
    counts: Counter[str] = Counter()
    for mention in mentions:
        turn, intent, _ = requests[mention.dialogue]
        if intent and turn is not None and mention.turn - turn <= _ONE_TASK:
            counts[singular(intent.rpartition("_")[2])] += 1
    often = {noun: count / len(mentions) for noun, count in counts.items() if count >= _MANY * len(mentions)}
    return {noun: share for noun, share in often.items() if noun not in TOO_GENERAL}


class _Talk:
    """A sample of what is said in a domain: the requests, the turns that have its values, and their questions."""

    def __init__(self, members: list[Draft], openings: Sequence[Opening | None], requests: Sequence[Request]) -> None:
        step = sum(len(own.mentions) for own in members) // _READ + 1
        sample = [mention for own in members for mention in own.mentions[::step]]
        values = _values_by_turn(members, {mention.dialogue for mention in sample})
        turns = (general(mention.text[:LONGEST], values[mention[:2]]) for mention in sample)
        self.turns = [turn for turn in turns if len(words(turn)) >= 3]
        self.requests = [
            general(opening.text, values[mention.dialogue, opening.turn])
            for mention in sample
            if (opening := openings[mention.dialogue])
        ]
        self.questions = [asking(mention.question) for mention in sample if mention.question]
        self.texts = self.requests + self.turns
        self.nouns: Shares = defaultdict(float)
        for texts, weight in ((self.requests, 0.6), (self.turns, 0.4), (self.questions, 0.3)):
            for noun, share in common_nouns(texts).items():
                self.nouns[noun] += weight * share
        # One intent may serve two domains, as booking does tables and rooms.
        self.topics = {
            noun: share for noun, share in _requested(sample, requests).items() if self.nouns[noun] >= _TOO_RARE
        }
        for noun, share in self.topics.items():
            self.nouns[noun] = max(self.nouns[noun], share)

    def usual_form(self, noun: str) -> str:
        """The plural, where users nearly always say that."""
        forms = Counter(word for text in self.texts for word in words(text) if singular(word) == noun)
        return forms.most_common(1)[0][0] if forms[noun] < 0.3 * forms.total() else noun


def _can_be_topic(noun: str) -> bool:
    is_adjective = lemmas(f"{noun}er").get("ADJ") == noun  # the dictionary has "old" as a noun, and "party" as both
    return noun not in TOO_GENERAL and noun not in _OF_ANY_DOMAIN and not is_adjective and not value_kind(noun)


def _name(talk: _Talk, others: Sequence[_Talk], of_values: Container[str], encoder: SentenceEncoder) -> str:
    """The noun that is most its own and most like what users say in it, and if possible one of its requests."""
    nouns = sorted(talk.nouns, key=lambda noun: -talk.nouns[noun])
    usable = list(talk.topics) or [noun for noun in nouns if noun not in of_values and _can_be_topic(noun)]
    candidates = [noun for noun in usable[:_CANDIDATES] if talk.nouns[noun] >= _TOO_RARE]
    if not candidates or not talk.texts:
        return "general"
    middle = functional.normalize(encoder(talk.texts[:: len(talk.texts) // _EMBEDDED + 1]).mean(0), dim=0)
    merits = {}
    for noun, likeness in zip(candidates, (encoder(candidates) @ middle).tolist()):
        everywhere = float(np.median([other.nouns.get(noun, 0) for other in others])) if len(others) > 1 else 0
        merits[noun] = likeness + 0.5 * max(talk.nouns[noun] - everywhere, 0) ** 0.5
    return talk.usual_form(max(merits, key=merits.__getitem__))


def name_domains(
    domains: list[list[Draft]],
    openings: Sequence[Opening | None],
    requests: Sequence[Request],
    encoder: SentenceEncoder,
) -> None:
    """Gives each slot its domain. Domains that earn the same name are one."""
    of_values = words_of_values([own for members in domains for own in members if len(own.values) > 2])
    talks = [_Talk(members, openings, requests) for members in domains]
    forms: dict[str, str] = {}
    for members, talk in zip(domains, talks):
        name = _name(talk, [other for other in talks if other is not talk], of_values, encoder)
        for own in members:
            own.domain = forms.setdefault(singular(name), name)
