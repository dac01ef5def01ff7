"""Finds the private details that the masker missed in one dialogue, from what the other dialogues say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..privacy.details import MASK, placeholder
from .mentions import Mention
from .phrases import asking

_FEWEST, _NEARLY_ALL = 4, 0.8  # private answers to a question, and their share of its answers
_SHORT_ANSWER = 4  # words besides the value
_CODE = re.compile(r"\d{4,}")
_PIN = re.compile(r"\bpin\b", re.IGNORECASE)


def _turns(mentions: Iterable[Mention]) -> Iterator[list[Mention]]:
    return (list(own) for _, own in groupby(mentions, lambda mention: mention[:2]))


def _private_questions(turns: Iterable[list[Mention]]) -> dict[str, str]:
    """The questions that nearly always draw a private detail, each with its usual kind."""
    answers: Counter[str] = Counter()
    private_answers: dict[str, Counter[str]] = defaultdict(Counter)
    for turn in turns:
        question = asking(turn[0].question)
        answers[question] += 1
        if kind := max(mention.private for mention in turn):
            private_answers[question][kind] += 1
    found = {}
    for question, kinds in private_answers.items():
        if question and kinds.total() >= max(_FEWEST, _NEARLY_ALL * answers[question]):
            found[question] = kinds.most_common(1)[0][0]
    return found


def _missed_kind(mention: Mention, turn: list[Mention], asked_for: str) -> str:
    """The kind of detail that an ordinary mention probably is, or "". Its question draws `asked_for`."""
    if _CODE.fullmatch(mention.value):  # "my PIN is either 7402 or 9503"
        beside = [other.private for other in turn if other.private in ("pin", "password")]
        return "pin" if _PIN.search(mention.text) else next(iter(beside), asked_for)
    is_bare_answer = len(turn) == 1 and len(mention.text.split()) <= len(mention.value.split()) + _SHORT_ANSWER
    return asked_for if is_bare_answer else ""


def mask_missed_details(mentions: list[Mention]) -> None:
    """Makes a mention private, in place, if it answers a question whose answers nearly all are, or is a code by a PIN.

    Its value is then masked in the other mentions of its dialogue too.
    """
    if not any(mention.private for mention in mentions):
        return
    kinds = _private_questions(_turns(mentions))
    missed: dict[int, dict[str, str]] = defaultdict(dict)  # for a dialogue, its values and their kinds
    for turn in _turns(mentions):
        asked_for = kinds.get(asking(turn[0].question), "") if kinds else ""
        for mention in turn:
            if not mention.private and (kind := _missed_kind(mention, turn, asked_for)):
                missed[mention.dialogue][mention.value] = kind
    for row, mention in enumerate(mentions):
        for value, kind in missed.get(mention.dialogue, {}).items():
            mention = _without(mention, value, kind)
            mentions[row] = mention


def _without(mention: Mention, value: str, kind: str) -> Mention:
    said = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)", re.IGNORECASE)
    text, question = (said.sub(MASK * len(value), own) for own in (mention.text, mention.question))
    if mention.private or MASK not in text[mention.start : mention.end]:
        return mention._replace(text=text, question=question)
    text = text[: mention.start] + MASK * (mention.end - mention.start) + text[mention.end :]
    return mention._replace(text=text, question=question, value=placeholder(kind), private=kind)
