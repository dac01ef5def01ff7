"""Parts like values by the role that they play, such as the day of arrival and the day of leaving.

Two words mark rival roles if the same dialogues give one value with the one and another value with the other. They may
be the user's words or the question's. The mentions that have them teach a small classifier, which places the rest.
A word for an event, such as "return", does so alone if its dialogues nearly always give another value without it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from .english import words
from .evidence import Floats
from .mentions import Mention
from .phrases import asking, keywords, lead_words
from .qualifiers import is_event

_SAMPLE = 400  # dialogues in which rivals are sought
_TAUGHT = 5000  # mentions that the classifier learns from
_WORDS = 14  # the commonest, which are tried in pairs
_FEWEST = 4  # dialogues that have both roles
_OF_THE_RARER, _OF_THE_COMMONER = 0.5, 0.3  # and their least share of the dialogues that have either
_ALONE = (0.75, 0.15)  # the same shares, for a word that has no rival, and for the mentions without it
_MARKED = 0.2  # the least share of a group's mentions that have a rival word, if the group is about those roles
_COMPANY = 1.5  # the weight, as a logit, of what the rest of a dialogue says of a mention's role
_AGAIN = frozenset(  # a second try at one value is no second role
    "another other else instead different again change actually sorry unavailable unfortunately alternative".split()
)


class _Said(NamedTuple):
    """What a mention's surroundings say of its role."""

    row: int
    group: int
    dialogue: int
    value: str | int  # private values cannot be compared, so each has a number of its own
    lead: frozenset[str]  # the user's words before it
    asked: frozenset[str]  # the question's, if it is the only answer
    place: str  # among the like values of its turn: "only", "first" or "later"
    is_retry: bool

    def side(self, rivals: tuple[str, str]) -> int:
        """1 or -1 if it has just one of the words, and else 0. The user's own words come first.

        The second word may be "", which stands for the lack of the first.
        """
        first, second = rivals
        if not second:
            return 1 if first in self.lead or first in self.asked else -1
        marks = self.lead if first in self.lead or second in self.lead else self.asked
        return (first in marks) - (second in marks)


def _read(mentions: Sequence[Mention], groups: dict[int, int]) -> list[_Said]:
    """`groups` has the group of each row."""
    found = []
    for _, in_turn in groupby(sorted(groups), lambda row: mentions[row][:2]):
        rows, position = list(in_turn), 0
        for row in rows:
            mention = mentions[row]
            before, question = mention.text[position : mention.start], asking(mention.question)
            place = "only" if len(rows) == 1 else "first" if row == rows[0] else "later"
            said = _Said(
                row=row,
                group=groups[row],
                dialogue=mention.dialogue,
                value=row if mention.private else mention.value.lower(),
                lead=lead_words(before),
                asked=keywords(question) if place == "only" else frozenset(),
                place=place,
                is_retry=place == "only" and not _AGAIN.isdisjoint(words(f"{mention.question[-200:]} {before[-80:]}")),
            )
            found.append(said)
            position = mention.end
    return found


def _rivals(said: Sequence[_Said]) -> tuple[str, str] | None:
    """The two words for which most dialogues have different values, if enough do."""
    first_tries = [own for own in said if not own.is_retry]
    having = defaultdict(list)
    for own in first_tries:
        for word in sorted(own.lead | own.asked):
            having[word].append(own)
    commonest = sorted(having, key=lambda word: -len(having[word]))[:_WORDS]
    events = [word for word in commonest if is_event(word) or word == "to"]
    having[""] = [own for own in first_tries if own.place != "later"]  # the rest of a list has no words of its own

    def support(pair: tuple[str, str]) -> int:
        ours = _values_by_dialogue([own for own in having[pair[0]] if own.side(pair) > 0])
        theirs = _values_by_dialogue([own for own in having[pair[1]] if own.side(pair) < 0])
        both = sum(ours[at].isdisjoint(theirs[at]) for at in ours.keys() & theirs.keys())
        if pair[1]:
            rarer, commoner = sorted((len(ours), len(theirs)))
            least = max(_FEWEST, _OF_THE_RARER * rarer, _OF_THE_COMMONER * commoner)
        else:
            least = max(2 * _FEWEST, _ALONE[0] * len(ours), _ALONE[1] * len(theirs))
        return both if both >= least else 0

    for pairs in (combinations(commonest, 2), ((word, "") for word in events)):
        best = max(pairs, key=support, default=None)
        if best and support(best):
            return best
    return None


def _values_by_dialogue(said: Sequence[_Said]) -> dict[int, set[str | int]]:
    values = defaultdict[int, set[str | int]](set)
    for own in said:
        values[own.dialogue].add(own.value)
    return values


def _by_company(said: Sequence[_Said], sides: Sequence[int]) -> Floats:
    """1 or -1 where a dialogue shows a mention's side: that of its value elsewhere, or the side that is still open."""
    by_value: Counter[tuple[int, str | int]] = Counter()
    given = defaultdict(set)
    for own, side in zip(said, sides):
        by_value[own.dialogue, own.value] += side
        given[own.dialogue].add(side)
    still_open = [0 if own.is_retry else -sum(given[own.dialogue]) for own in said]
    return np.sign([by_value[own.dialogue, own.value] or side for own, side in zip(said, still_open)])


def _features(said: _Said, rivals: tuple[str, str]) -> dict[str, float]:
    """All but the rival words, which those that are left to place do not have."""
    lead, asked = said.lead.difference(rivals), said.asked.difference(rivals)
    found = dict.fromkeys([f"group {said.group}", f"place {said.place}", *lead], 1.0)
    return found | {f"asked {word}": len(asked) ** -0.5 for word in asked}


def _sides(said: Sequence[_Said], rivals: tuple[str, str]) -> list[bool]:
    """For each mention, whether it has the first role."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    marked = np.array([own.side(rivals) for own in said])
    company = _by_company(said, marked.tolist())
    known = np.where(marked, marked, company)
    taught = np.concatenate([np.flatnonzero(known == side)[: _TAUGHT // 2] for side in (1, -1)])
    features = DictVectorizer().fit_transform(_features(own, rivals) for own in said)
    model = LogisticRegression(C=3.0, class_weight="balanced").fit(features[taught], known[taught])
    return (np.where(marked, marked, model.decision_function(features) + _COMPANY * company) > 0).tolist()


def by_roles(mentions: Sequence[Mention], groups: list[list[int]]) -> list[list[int]]:
    """Groups of like values, dealt out again where they show rival roles. Each is the rows of its mentions."""
    group_of = {row: number for number, rows in enumerate(groups) for row in rows}
    dialogues = sorted({mentions[row].dialogue for row in group_of})
    sampled = set(dialogues[:: len(dialogues) // _SAMPLE + 1])
    sample = _read(mentions, {row: group for row, group in group_of.items() if mentions[row].dialogue in sampled})
    rivals = _rivals(sample)
    if rivals is None:
        return groups if len(groups) == 1 else [part for rows in groups for part in by_roles(mentions, [rows])]

    sizes = Counter(own.group for own in sample)
    marked = Counter(own.group for own in sample if own.side(rivals))
    involved = {group for group, count in marked.items() if count >= _MARKED * sizes[group]}
    said = _read(mentions, {row: group for row, group in group_of.items() if group in involved})
    if not {1, -1} <= {own.side(rivals) for own in said}:
        return groups
    sides: dict[bool, list[int]] = {True: [], False: []}
    for own, side in zip(said, _sides(said, rivals)):
        sides[side].append(own.row)
    others = [rows for number, rows in enumerate(groups) if number not in involved]
    parts = [part for rows in sides.values() for part in by_roles(mentions, [rows])]
    return parts + (by_roles(mentions, others) if others else [])
