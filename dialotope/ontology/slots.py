"""From groups of mentions to slots, each with its kind, domain, name, description, values and examples."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from ..modeling.kinds import common_kind
from ..modeling.schema import Example, Slot, Value
from .clues import sample, value_words
from .english import lemmas, words
from .grouping import ONE_VALUE
from .mentions import Mention, are_listed, example
from .naming import SlotName, usual_question
from .phrases import can_be_noun, singular

_EXAMPLES = 12
_CLOSED_VALUES = 12
_A_CHOICE = 0.05  # the share of a slot's mentions from which a value counts as one of its choices
_ONE_TOPIC = 0.75  # the share of a slot's mentions that have one word, if it is what they are all about
_CAPITALS = 0.45  # the share of a slot's mentions that have one, if its values are proper names
_CONTRASTS = frozenset("non not no without un semi half extra very less more premium plus super".split())
_SHARED = 0.3  # the share of a slot's mentions whose values a like slot has too
_DIRECTIONS = {"from": "origin", "to": "destination"}


def _parts(value: str) -> set[str]:
    return set(map(singular, value.lower().replace("-", " ").split()))


def _is_one_thing(parts: set[str], others: set[str]) -> bool:
    return (parts <= others or parts >= others) and _CONTRASTS.isdisjoint(parts ^ others)


def _are_proper(mentions: Sequence[Mention]) -> bool:
    """Whether users write these with a capital. Some give one to any answer, so a turn's first word says little."""
    read = sample(mentions)
    within = [mention for mention in read if mention.start and not mention.text.isupper()]
    if len(within) < 0.1 * len(read):
        return fmean(mention.value[0].isupper() and not lemmas(mention.value.lower()) for mention in read) > _CAPITALS
    return fmean(mention.value[0].isupper() for mention in within) > _CAPITALS


@dataclass
class Draft:
    """A slot in the making."""

    rows: list[int]  # of its mentions among all
    mentions: list[Mention]
    values: list[Value]
    kind: str
    domain: str = ""
    name: SlotName = field(default_factory=lambda: SlotName(""))

    @property
    def private(self) -> str:
        return self.mentions[0].private

    @cached_property
    def is_proper(self) -> bool:
        return self.kind == "open" and _are_proper(self.mentions)

    @property
    def offers_choice(self) -> bool:
        """Not where nearly all values are one thing in more or fewer words: "plan", "data plan", "the new plan"."""
        if self.private:
            return True
        usual = _parts(self.values[0].text)
        same = [value for value in self.values if _is_one_thing(usual, _parts(value.text))]
        sorts_of_it = sum(value.count >= _A_CHOICE * len(self.rows) for value in same[1:])  # oat milk, soy milk
        return sorts_of_it >= 3 or sum(value.count for value in same) <= ONE_VALUE * len(self.rows)

    @property
    def is_topic(self) -> bool:
        """Whether it holds a noun and phrases about that, and not sorts of it: "insurance", "insurance claim"."""
        if self.private or self.kind not in ("open", "closed") or self.is_proper:
            return False
        noun = next((singular(value.text.lower()) for value in self.values if can_be_noun(value.text.lower())), "")
        with_noun = [value for value in self.values if noun in _parts(value.text)]
        phrases = [value.text for value in with_noun if len(_parts(value.text)) > 1]
        sorts_of_it = sum(_parts(phrase.split()[-1]) == {noun} for phrase in phrases)
        is_everywhere = sum(value.count for value in with_noun) >= _ONE_TOPIC * len(self.rows)
        return is_everywhere and 2 * sorts_of_it < len(phrases)

    def is_like(self, other: "Draft") -> bool:
        """Whether only a role can tell their values apart. Small numbers are alike whatever they count, so are not."""
        if self.private or other.private or self.kind == "number":
            return False
        if self.kind in ("date", "time"):
            return self.kind == other.kind
        listed = {value.text for value in self.values}
        return sum(value.count for value in other.values if value.text in listed) >= _SHARED * len(other.rows)

    @property
    def full_name(self) -> str:
        own_name = self.name.identifier.removeprefix(f"{singular(self.domain)}_")  # not flight-flight_id
        if own_name == singular(self.domain) and self.kind == "number":
            own_name = "number"
        elif own_name == singular(self.domain) and self.kind in ("open", "closed"):  # not hotel-hotel
            own_name = "name" if self.is_proper else "type"
        return f"{self.domain}-{own_name}" if self.domain else own_name


def draft(rows: list[int], mentions: Sequence[Mention], spelt: dict[str, str]) -> Draft:
    """`spelt` has the usual spelling for each spelling."""
    own = [mentions[row] for row in rows]
    if own[0].private:
        return Draft(rows, own, [], "date" if own[0].private == "birth_date" else "open")
    values: dict[str, Value] = {}
    for spelling, count in Counter(mention.value for mention in own).most_common():
        value = values.setdefault(spelt[spelling], Value(spelt[spelling]))
        value.count += count
        if spelling != value.text:
            value.variants.append(spelling)
    ranked = sorted(values.values(), key=lambda value: -value.count)
    return Draft(rows, own, ranked, _kind(ranked, own))


def _kind(values: Sequence[Value], mentions: Sequence[Mention]) -> str:
    """A slot is closed if a few common words are all that users say. Of proper names there is always another."""
    if kind := common_kind(value.text for value in values[:200] for _ in range(min(value.count, 5))):
        return kind
    repeated = sum(value.count for value in values[:_CLOSED_VALUES] if value.count > 1)
    common = sum(value.count for value in values if all(map(lemmas, words(value.text))))
    few = repeated >= 0.97 * len(mentions) and len(mentions) >= 4 * len(values)
    return "closed" if few and common >= 0.8 * len(mentions) and not _are_proper(mentions) else "open"


def words_of_values(drafts: list[Draft]) -> set[str]:
    return value_words([mention for own in drafts if not own.private for mention in own.mentions])


def _holds_lists(mentions: Sequence[Mention]) -> bool:
    """Whether users often give several of its values in a row."""
    listing = {first[:2] for first, second in pairwise(mentions) if are_listed(first, second)}
    return len(listing) >= max(3, 0.2 * len({mention[:2] for mention in mentions}))


def _example(mention: Mention) -> Example:
    """A private detail gives way to its kind, as in "my pin is [pin]"."""
    shown = example(mention)
    if not mention.private:
        return shown
    text = shown.text[: shown.start] + mention.value + shown.text[shown.end :]
    return Example(text, shown.start, shown.start + len(mention.value), shown.question)


def _examples(mentions: Sequence[Mention]) -> list[Example]:
    """A fair sample of the surer half, since `label` decides by them."""
    distinct = {(mention.text, mention.start): mention for mention in mentions}
    surer = sorted(distinct.values(), key=lambda mention: -mention.score)[: max(_EXAMPLES, len(distinct) // 2)]
    return [_example(mention) for mention in random.Random(0).sample(surer, min(len(surer), _EXAMPLES))]


def _description(own: Draft, drafts: Sequence[Draft], quote: bool) -> str:
    noun, word = own.name.noun, own.name.qualifier
    if own.kind == "number" and (singular(noun) != noun or noun == "people"):
        noun = f"number of {noun}"
    place = f" the {own.domain}" if singular(own.domain) not in ("", "general", *map(singular, noun.split())) else ""
    if word in ("from", "to"):
        word = _DIRECTIONS[word]
    what = " ".join(f"The {word} {noun}{place and ' for'}{place}".split())
    others = [other.name for other in drafts if other is not own and other.domain in (own.domain, "")]
    question = usual_question(own.mentions, own.name, others) if quote else ""
    return f"{what}, in answer to: {question}" if question else what


def finished(own: Draft, drafts: Sequence[Draft], quote: bool) -> Slot:
    """`drafts` are all the slots. Without `quote`, the slot holds no sentence of the logs."""
    return Slot(
        name=own.full_name,
        domain=own.domain,
        kind=own.kind,
        values=own.values,
        examples=_examples(own.mentions) if quote else [],
        description=_description(own, drafts, quote),
        multiple=own.kind in ("open", "closed") and not own.private and _holds_lists(own.mentions),
        sensitive=bool(own.private),
    )
