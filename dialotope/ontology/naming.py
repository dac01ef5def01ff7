"""Names domains and slots, with words from the logs wherever they have a fitting one."""

import math
import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

import torch
from wordfreq import get_frequency_dict

from ..datasets_scripts.labels import split_slot, spoken
from .mentions import Mention, MentionFinder, example

_ROLES = frozenset(["from", "to", "until", "till", "by", "before", "after", "with", "near", "between"])
_PLAIN = (
    frozenset(
        "a an the my your our this that these some any what which another other is are am be was do does did will "
        "would can could should may might have has had i you we it me us they there and or but so if for of in on "
        "at about as please thanks thank yes no not like want need get make find help good great nice new few lot "
        "bit one two three more most much many very just also really same different particular specific kind type "
        "sort preferred next first last moment thing something anything way all how when where who why then than "
        "else ok okay sure well name".split()
    )
    | _ROLES
)
# What follows one of these is most likely a noun, which is as much grammar as a name needs.
_AFTER_ARTICLE = re.compile(
    r"\b(?:an?|the|my|your|some|any|another|what|which|many|kind of|type of) (?=([a-z]{3,})(?: ([a-z]{3,}))?)"
)
_ASKED_FOR = re.compile(
    r"\b(?:what|which|how many|kind of|type of|what(?: is|'s) (?:the|your)) (?=([a-z]{3,})(?: ([a-z]{3,}))?)"
)
_SAMPLE, _REREAD = 300, 10  # mentions of a slot that are searched for nouns, and that the tagger reads again


def _nouns(text: str, pattern: re.Pattern[str] = _AFTER_ARTICLE) -> set[str]:
    pairs = pattern.findall(text.lower())
    return {word for first, second in pairs if (word := second if first in _PLAIN else first) and word not in _PLAIN}


def _common_words(text: str) -> list[str]:
    """Each once, and no proper name, since that would be a poor name for a domain."""
    return list(dict.fromkeys(re.findall(r"\b[a-z]{3,}", text.lower() if text.isupper() else text)))


def _sample(mentions: Sequence[Mention]) -> Sequence[Mention]:
    return mentions[:: len(mentions) // _SAMPLE + 1]


def _frame(mention: Mention) -> str:
    return (
        f"{mention.text[max(0, mention.start - 200) : mention.start]} _ {mention.text[mention.end : mention.end + 200]}"
    )


def domain_names(domains: Sequence[Sequence[Mention]]) -> list[str]:
    """For each domain, the noun that is most its own: frequent there, and rare elsewhere and in English at large."""
    english, shares = get_frequency_dict("en", "small"), []
    for mentions in map(_sample, domains):
        nouns = {word.removesuffix("s") for m in mentions for word in _nouns(_frame(m)) | _nouns(m.question[-300:])}
        said = (word for m in mentions for word in _common_words(_frame(m)))
        counts = Counter(word for word in said if word.removesuffix("s") in nouns and word not in _PLAIN)
        asked = Counter(word for m in mentions for word in _common_words(m.question[-300:]))
        shares.append({word: (count + min(asked[word], count)) / len(mentions) for word, count in counts.items()})
    names: list[str] = []
    for own in shares:
        scores = {
            word: share
            * -math.log(max(english.get(word, 0), 5e-5) * 300)
            * share
            / sum(other.get(word, 0) for other in shares)
            for word, share in own.items()
            if word not in names
        }
        scores |= {word: score / 4 for word, score in scores.items() if word.endswith("ing")}  # most are verbs
        names.append(max(scores, key=scores.__getitem__, default=unique("general", names)))
    return names


def asked_for(mentions: Sequence[Mention]) -> list[str]:
    counts = Counter(word for m in _sample(mentions) for word in sorted(_nouns(m.question[-300:], _ASKED_FOR)))
    return [word for word, _ in counts.most_common(20)]


def familiar_words(mentions: Sequence[Mention], tagger: Any) -> Counter[str]:
    """The words in the names of those training slots that the tagger takes these mentions for, with their chances."""
    spans = [example(mention) for mention in mentions[:: len(mentions) // _REREAD + 1]]
    states = torch.from_numpy(tagger.span_vectors([(e.text, e.start, e.end) for e in spans]))
    with torch.no_grad():
        chances = tagger.model.branches["encoder"].slots(states.to(tagger.device)).softmax(-1).mean(0).topk(30)
    found: Any = Counter()
    for chance, row in zip(chances.values.tolist(), chances.indices.tolist()):
        name = spoken(split_slot(tagger.model.config.slots[row])[1])
        words = [word for word in name.split() if word not in _PLAIN and word != "number"]
        found.update(dict.fromkeys(words, chance / max(len(words), 1) ** 0.5))
    return found


def _role(mentions: Sequence[Mention]) -> str | None:
    before = (re.findall(r"\w+", m.text[max(0, m.start - 30) : m.start].lower().removesuffix("the ")) for m in mentions)
    counts = Counter(words[-1] for words in before if words).most_common(1)
    return next((word for word, count in counts if word in _ROLES and count > 0.35 * len(mentions)), None)


def _nearby_nouns(mentions: Sequence[Mention], kind: str) -> Counter[str]:
    evidence: Counter[str] = Counter()
    for m in mentions:
        after = re.match(r" ([a-z]{3,})", m.text[m.end : m.end + 30].lower())
        evidence.update(dict.fromkeys(sorted(_nouns(m.question[-300:], _ASKED_FOR)), 3))
        evidence.update(sorted(_nouns(_frame(m)) | _nouns(m.question[-300:])))
        evidence.update({after[1]: 4 if kind == "number" else 1} if after and after[1] not in _PLAIN else {})
    return evidence


def slot_name(
    mentions: Sequence[Mention], kind: str, domain: str, asked: list[str], terms: Container[str], finder: MentionFinder
) -> str:
    """A role word if the mentions mostly follow one, and then a noun for what the values are.

    The noun stands near the mentions, or the system `asked` for it, or it names like slots in the tagger's training
    data. It should be like the values, but not one of them, nor another of the corpus's `terms`.
    """
    mentions, noun = _sample(mentions), kind
    if kind not in ("date", "time"):
        nearby, familiar = _nearby_nouns(mentions, kind), familiar_words(mentions, finder.encoder)
        values = {m.value.lower().removesuffix("s") for m in mentions}
        words = [word for word, _ in nearby.most_common(30)] + asked
        words = [word for word in words if word not in terms or word == domain or kind == "number"]
        words += [word for word, _ in familiar.most_common(3)]
        words = [word for word in dict.fromkeys(words) if word.removesuffix("s") not in values] or ["item"]
        middle = torch.nn.functional.normalize(finder.context.phrases([m.value for m in mentions]).mean(0), dim=0)
        likeness = dict(zip(words, (finder.context.phrases(words) @ middle).tolist()))

        def merit(word: str) -> float:
            said = math.log(nearby[word] / len(mentions) + 0.02 + 0.05 * (word in asked))
            known = math.log(familiar[word] + familiar[word.removesuffix("s")] * word.endswith("s") + 0.03)
            same = word.removesuffix("s") == domain.removesuffix("s")
            return said - 2 * same + (0.4 * known if kind == "number" else 1.2 * known + 6 * likeness[word])

        noun = max(words, key=merit)
        if noun.removesuffix("s") == domain.removesuffix("s") and kind != "number":
            noun = "name" if 3 * sum(" " in value for value in values) > len(values) else "type"
    role = _role(mentions)
    return noun if not role else f"{noun}_{role}" if noun.endswith("ed") else f"{role}_{noun}"  # as in directed_by


def unique(name: str, taken: Sequence[str]) -> str:
    return next(
        found
        for number in range(1, len(taken) + 2)
        if (found := f"{name}_{number}" if number > 1 else name) not in taken
    )
