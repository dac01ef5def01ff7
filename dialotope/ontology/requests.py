"""Finds the turn in which a user says why they write, after any greeting."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ..datasets_scripts.dialogue import SYSTEM, USER, Turn
from ..privacy.details import MASK
from .english import COURTESIES, PLAIN, PRONOUNS, sentences, words

_FIRST_TURNS = 5  # of the user's, among which the request is sought
_MESSAGES = 3  # that a request may take, where the user sends one after another
_REPLIES = 3
LONGEST = 600  # characters of a request that are read, and shown in an example
_NAME = rf"(?:[A-Z][a-z]+|{MASK}+)(?: [A-Z][a-z]+| {MASK}+)?"
_ADDRESSEE = r"(?i:ai|bot|chatbot|assistant|team|support|guys|folks|everyone|mate)"
_INTRODUCTION = re.compile(
    rf"\b(?i:my name(?: is|'s)?) (?:{_NAME}|\w+)"
    rf"|\b(?i:this is|i am|i['’]?m|it['’]?s(?: me,?)?) {_NAME}"
    rf"|(?<![\w{MASK}]){_NAME} (?:here|speaking)\b"
    rf"|(?:(?<=\b[Hh]i )|(?<=\b[Hh]ey )|(?<=\b[Hh]ello )|(?<=\b[Dd]ear ))(?:{_NAME}|{_ADDRESSEE})(?= ?[,.!]|$)"
)
_EMPTY_PHRASES = re.compile(
    r"\b(?:(?:have an? )?(?:good|nice|great|lovely) (?:day|night|week(?:end)?)|id like)\b", re.IGNORECASE
)
_NO_WORDS = re.compile(rf"{MASK}+|(?<!\S)@\w+|https?://\S+")


class Opening(NamedTuple):
    turn: int  # its index among all turns
    text: str
    replies: str  # what the system first says after it


def _has_content(text: str) -> bool:
    return not PLAIN.issuperset(words(_EMPTY_PHRASES.sub("", text)))


def _without_names(text: str) -> str:
    return _NO_WORDS.sub(" ", _INTRODUCTION.sub(" ", text))


def gist(request: str) -> str:
    """The request without introductions, masks, links, and sentences that are only polite."""
    bare = _without_names(request[:LONGEST])
    telling = [sentence for sentence in sentences(bare) if _has_content(sentence)]
    return " ".join(" ".join(telling or [bare]).split())


def opening(turns: Sequence[Turn]) -> Opening | None:
    """The first user turn with a word of content or, failing that, the first that is more than a greeting."""
    early = [index for index, turn in enumerate(turns) if turn.speaker == USER][:_FIRST_TURNS]
    vague = []
    for index in early:
        bare = _without_names(turns[index].text[:LONGEST])
        if _has_content(bare):
            return _opening_at(turns, index)
        if set(words(_EMPTY_PHRASES.sub("", bare))) - COURTESIES - PRONOUNS:
            vague.append(index)
    return _opening_at(turns, vague[0]) if vague else None


def _opening_at(turns: Sequence[Turn], index: int) -> Opening:
    messages = takewhile(lambda turn: turn.speaker == USER, turns[index : index + _MESSAGES])
    replies = [turn.text for turn in turns[index : index + 4 * _REPLIES] if turn.speaker == SYSTEM]
    request = " ".join(turn.text for turn in messages)
    return Opening(index, request[:LONGEST], " ".join(replies[:_REPLIES])[:LONGEST])
