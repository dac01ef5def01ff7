"""Names slots and domains with words from the logs."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import torch
from wordfreq import get_frequency_dict

from .mentions import Mention
from .similarity import Context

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
_SAMPLE = 300


def _nouns(text: str, pattern: re.Pattern[str] = _AFTER_ARTICLE) -> set[str]:
    pairs = pattern.findall(text.lower())
    return {word for first, second in pairs if (word := second if first in _PLAIN else first) and word not in _PLAIN}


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
        said = (word for m in mentions for word in dict.fromkeys(re.findall("[a-z]{3,}", _frame(m).lower())))
        counts = Counter(word for word in said if word.removesuffix("s") in nouns and word not in _PLAIN)
        asked = Counter(word for m in mentions for word in set(re.findall("[a-z]{3,}", m.question[-300:].lower())))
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
        names.append(max(scores, key=scores.__getitem__, default=unique("general", names)))
    return names


def asked_for(mentions: Sequence[Mention]) -> list[str]:
    counts = Counter(word for m in _sample(mentions) for word in sorted(_nouns(m.question[-300:], _ASKED_FOR)))
    return [word for word, _ in counts.most_common(20)]


def slot_name(mentions: Sequence[Mention], kind: str, domain: str, asked: list[str], context: Context) -> str:
    """A role word if the mentions mostly follow one, and then a noun for what the values are.

    The noun is one that stands near the mentions, or one that the system `asked` for, and is like the values.
    """
    mentions = _sample(mentions)
    before = Counter(
        word
        for m in mentions
        for word in re.findall(r"\w+", m.text[max(0, m.start - 30) : m.start].lower().removesuffix("the "))[-1:]
    )
    role = next(
        (word for word, count in before.most_common(1) if word in _ROLES and count > 0.35 * len(mentions)), None
    )
    evidence: Counter[str] = Counter()
    for m in mentions:
        after = re.match(r" ([a-z]{3,})", m.text[m.end : m.end + 30].lower())
        evidence.update(dict.fromkeys(sorted(_nouns(m.question[-300:], _ASKED_FOR)), 3))
        evidence.update(sorted(_nouns(_frame(m)) | _nouns(m.question[-300:])))
        evidence.update({after[1]: 4 if kind == "number" else 1} if after and after[1] not in _PLAIN else {})
    words = list(dict.fromkeys([*(word for word, _ in evidence.most_common(30)), *asked * (kind != "number")]))
    evidence.update(dict.fromkeys(words, 1 + len(mentions) // 20))
    noun = kind if kind in ("date", "time", "number") else "item"
    if kind not in ("date", "time") and words:
        values = context.phrases([m.value for m in mentions]).mean(0)
        likeness = (context.phrases(words) @ torch.nn.functional.normalize(values, dim=0)).tolist()
        weight = 0.0 if kind == "number" else 10.0
        noun = max(zip(words, likeness), key=lambda p: math.log(evidence[p[0]]) + weight * p[1] - (p[0] == domain))[0]
    noun = "name" if noun == domain and kind != "number" else noun
    return f"{role}_{noun}" if role else noun


def unique(name: str, taken: Sequence[str]) -> str:
    return next(
        found
        for number in range(1, len(taken) + 2)
        if (found := f"{name}_{number}" if number > 1 else name) not in taken
    )
