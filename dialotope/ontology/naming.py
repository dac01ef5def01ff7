"""Names a slot with words from the logs, above all from the system's questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from statistics import fmean

from torch.nn import functional

from ..privacy.details import MASK
from . import clues
from .clues import Shares
from .english import PLAIN, QUESTION_WORDS, TOO_GENERAL, lemmas, words
from .mentions import Mention
from .phrases import asking, keywords, lead_words, phrases, plural, singular
from .sentences import SentenceEncoder
from .sorts import shipped_sorts

_PLACES = frozenset("city country state area location address landmark station airport".split())
_LIKELY_SORTS = 4
_SURE_SORT = 0.2  # below this chance of any one sort, a guess would only mislead
_OF_SORT, _OF_VALUES = 0.55, 0.45  # how much a noun's likeness to the sort of the values counts, and that to the values
_FAR_MORE = 2.5  # times as often
_BOUNDS = frozenset("minimum maximum min max total average".split())
_LABELS = ("number", "id", "code", "size", "reference")
_MONEY = frozenset("budget price cost amount fee rent salary limit deposit balance payment premium refund".split())
_AGENTS = {"direct": "director", "star": "actor", "write": "author", "sing": "singer", "teach": "teacher"}
_YEAR = re.compile(r"(?:19|20)\d\d")
_OWN_NAME = re.compile(r"\b(?:your|my) (?:full |first )?name\b", re.IGNORECASE)


@dataclass
class SlotName:
    noun: str
    qualifier: str = ""  # what tells it from another slot with that noun
    guessed: bool = False  # the logs do not call it this
    runners_up: tuple[str, ...] = ()  # other nouns that would do
    merit: float = 0.0
    asked: bool = True  # the system asks for it by that noun
    sort: str = ""  # the everyday word for its values

    @property
    def identifier(self) -> str:
        return "_".join(f"{self.qualifier} {self.noun}".split())


def _mostly(found: Iterable[object]) -> bool:
    return fmean(map(bool, found)) > 0.8


def _fuller(noun: str, shares: Shares) -> str:
    """The noun with its modifier, where it nearly always has that one or says little without."""
    needed = (0.25 if noun in TOO_GENERAL else 0.7) * shares[noun]
    longer = (thing for thing in shares if thing.endswith(f" {noun}") and shares[thing] >= needed > 0)
    return next(longer, noun)


def _number_name(mentions: Sequence[Mention], of_values: Container[str]) -> SlotName:
    asked = clues.shares([clues.asked(mention, as_said=True) + clues.how(mention) for mention in mentions])
    units, labels = clues.shares(list(map(clues.unit, mentions))), clues.shares(list(map(clues.labels, mentions)))
    merits: Shares = defaultdict(float)
    for shares, weight in ((asked, 2), (units, 1.5), (labels, 1)):
        for word, share in shares.items():
            if " " not in word and word not in _BOUNDS:
                merits[singular(word)] += weight * share
    noun = max(merits, key=merits.__getitem__, default="")
    if _mostly(_YEAR.fullmatch(mention.value) for mention in mentions):
        return SlotName("year")
    if not noun or merits[noun] < 0.08:
        return SlotName("number", guessed=True)
    how_asked = max(asked[noun], asked[plural(noun)])
    as_unit = units[noun] + units[plural(noun)]
    if noun in clues.MEASURED_IN and how_asked < 0.2:
        return SlotName(clues.MEASURED_IN[noun])
    if noun in of_values and as_unit > how_asked and not any(noun in m.value for m in mentions):
        return SlotName("quantity")  # "two lattes" counts another slot's values
    is_label = _mostly(len(mention.value) > 2 and mention.value.isdigit() for mention in mentions) and not as_unit
    if is_label and noun not in (*_LABELS, *_MONEY):
        return SlotName(f"{noun} number")
    if max(units[plural(noun)], asked[plural(noun)]) > 0.3 * (as_unit + how_asked) and noun not in _LABELS:
        return SlotName(_fuller(plural(noun), asked))
    return SlotName(_fuller(noun, asked if how_asked >= labels[noun] else labels))


def _money_name(mentions: Sequence[Mention]) -> SlotName:
    near = clues.shares([words(f"{asking(mention.question)} {clues.frame(mention)}") for mention in mentions])
    noun = next((word for word, share in near.items() if word in _MONEY and share >= 0.08), "")
    return SlotName(noun or "amount")


class _Wording:
    """For each noun, the share of a slot's mentions that bear it out in each way."""

    def __init__(self, mentions: Sequence[Mention], for_others: Container[str]) -> None:
        def own_shares(clue: Callable[[Mention], list[str]]) -> Shares:
            return clues.shares([[noun for noun in clue(mention) if noun not in for_others] for mention in mentions])

        self.asked, self.implied = own_shares(clues.asked), own_shares(clues.implied)
        self.labels = clues.shares(list(map(clues.labels, mentions)))
        self.heads = clues.shares(
            [clues.head(value) for value in dict.fromkeys(mention.value.lower() for mention in mentions)]
        )
        self.near = own_shares(
            lambda mention: clues.things(phrases(asking(mention.question)) + phrases(clues.frame(mention)))
        )

    def candidates(self, of_values: Container[str]) -> list[str]:
        """A word of the corpus's values is none, unless it is asked for or ends many of them."""
        said = [*list(self.asked)[:12], *list(self.labels)[:6], *list(self.near)[:20]]
        plain = [word for word in said if word not in of_values and (self.asked[word] or lemmas(word))]
        asked = [word for word in said if self.asked[word] > 0.2]
        heads = [word for word, share in self.heads.items() if share >= 0.3]
        return [word for word in (*asked, *plain, *heads, *self.implied) if " " not in word]

    def evidence(self, noun: str) -> float:
        called = self.labels[noun] + 1.5 * self.heads[noun] + self.implied[noun]
        return 0.45 * self.asked[noun] ** 0.5 + 0.25 * called**0.5 + 0.15 * self.near[noun] ** 0.5


def _thing_name(
    mentions: Sequence[Mention], of_values: Container[str], for_others: Container[str], encoder: SentenceEncoder
) -> SlotName:
    """The noun that best unites being asked for, standing near the values, and meaning their sort."""
    wording, sorts = _Wording(mentions, for_others), shipped_sorts()
    commonest = [value for value, _ in Counter(mention.value.lower() for mention in mentions).most_common(20)]
    values = encoder(commonest)
    chances = sorts.chances(values)
    likely = [sorts.names[number] for number in chances.topk(_LIKELY_SORTS).indices.tolist()]
    sure = [name for name, chance in zip(sorts.names, chances.tolist()) if chance >= _SURE_SORT]
    if likely[0] in _PLACES:  # "where" asks for a city as well as for any location
        wording.implied[likely[0]] = wording.implied["location"]
    surnames = words(" ".join(commonest)) if likely[0] == "person" else []
    misleading = {*commonest, *surnames, "date", "time"}.difference(likely)
    said = [noun for noun in wording.candidates(of_values) if noun not in misleading]
    candidates = list(dict.fromkeys([*said, *likely]))
    meaning = _OF_SORT * chances @ sorts.meanings + _OF_VALUES * functional.normalize(values.mean(0), dim=0)
    likeness = dict(zip(candidates, (encoder(candidates) @ meaning).tolist()))

    def merit(noun: str) -> float:
        is_sort, is_asked = noun in sorts.names, wording.asked[noun] > 0.1
        unsure_noun = not is_asked and not is_sort and len(lemmas(noun)) > 1
        faults = 0.1 * (noun in TOO_GENERAL) + 0.06 * unsure_noun
        return likeness[noun] + wording.evidence(noun) + 0.06 * is_sort - faults

    noun, *others = sorted(candidates, key=merit, reverse=True)[:6]
    guessed = wording.evidence(noun) < 0.06
    if guessed and not sure:
        noun = "name" if _mostly(mention.value[:1].isupper() for mention in mentions) else "type"
    return SlotName(
        _fuller(noun, wording.asked if wording.asked[noun] else wording.labels),
        guessed=guessed,
        runners_up=tuple(other for other in others if other in sure or wording.asked[other] > 0.1),
        merit=max(map(merit, candidates)),
        sort=likely[0],
        asked=wording.asked[noun] + wording.implied[noun] > 0.1,
    )


def _person(mentions: Sequence[Mention], role: str) -> str:
    """Who these people are: the users themselves, the ones who "directed" something, or those that it goes to."""
    if fmean(bool(_OWN_NAME.search(f"{mention.question} {clues.before(mention)}")) for mention in mentions) > 0.25:
        return "customer name"
    leads = clues.shares([lead_words(clues.before(mention)) for mention in mentions])
    agents = (_AGENTS[word] for word, share in leads.items() if word in _AGENTS and share > 0.15)
    return next(agents, {"from": "sender", "to": "recipient"}.get(role, "person"))


def asked_for_others(slots: Sequence[Sequence[Mention]]) -> list[set[str]]:
    """For each slot of a domain, the nouns of questions that another answers far more often.

    Users add "in economy" to whatever they are asked, which does not make it a city.
    """
    answered = []
    for mentions in slots:
        shares = clues.shares([clues.asked(mention) + clues.implied(mention) for mention in clues.sample(mentions)])
        answered.append(Counter({noun: round(share * len(mentions)) for noun, share in shares.items()}))
    most = reduce(or_, answered, Counter[str]())
    return [{noun for noun in own if most[noun] >= _FAR_MORE * own[noun]} for own in answered]


def slot_name(
    mentions: Sequence[Mention],
    kind: str,
    of_values: Container[str],
    encoder: SentenceEncoder,
    for_others: Container[str] = (),
) -> SlotName:
    """`of_values` are the words of the corpus's values. Questions with a noun in `for_others` ask for other slots."""
    mentions = clues.sample(mentions)
    if mentions[0].private:
        return SlotName(mentions[0].private.replace("_", " "))
    if kind in ("date", "time"):
        return SlotName(kind)
    if kind == "money":
        return _money_name(mentions)
    if kind == "number":
        return _number_name(mentions, of_values)
    name = _thing_name(mentions, of_values, for_others, encoder)
    role = clues.role(mentions, ("from", "to"))
    if name.noun == "person" or (name.sort == "person" and name.noun == "name"):
        name.noun = _person(mentions, role)
    elif role and name.sort in _PLACES and name.noun not in TOO_GENERAL:
        # The role says what "departure" in "departure city" would.
        name.qualifier, name.noun = role, name.noun.split()[-1]
    return name


def usual_question(mentions: Sequence[Mention], name: SlotName, others: Iterable[SlotName]) -> str:
    """The question that most often draws these answers, if it names no particular and asks for none of the `others`."""
    their_nouns = keywords(" ".join(other.noun for other in others))
    counts = Counter(asking(mention.question) for mention in clues.sample(mentions))
    for question, count in counts.most_common(5):
        said = words(question)
        asks = any(phrase.asked for phrase in phrases(question)) or not QUESTION_WORDS.isdisjoint(said[:3])
        general = MASK not in question and not re.search(r"\d", question) and not PLAIN.issuperset(said)
        on_topic = not keywords(question).isdisjoint(keywords(f"{name.qualifier} {name.noun}"))
        frequent = count >= max(2, (0.03 if on_topic else 0.2) * counts.total())
        is_theirs = not on_topic and not their_nouns.isdisjoint(keywords(question))
        if asks and general and frequent and not is_theirs and question.endswith("?") and len(question) <= 100:
            return question
    return ""
