"""Puts slots' nouns in place of their values, so that orders of tulips and of roses read alike."""

from collections.abc import Container

from .english import PREPOSITIONS, TOO_GENERAL, words
from .mentions import Mention
from .phrases import can_be_noun, plural, singular
from .requests import gist

Values = list[tuple[Mention, str]]  # a turn's mentions from the last to the first, each with its noun or ""


def _stand_in(value: str, noun: str) -> str:
    """The noun in the value's number: "flowers" for tulips. A common word says more than "type" would, and stays."""
    if noun.rpartition(" ")[2] in TOO_GENERAL:
        return value if value.islower() else ""
    last = value.rpartition(" ")[2]
    return plural(noun) if last.islower() and singular(last) != last else noun


def _starts_with_noun(text: str) -> bool:
    word = text[:30].partition(" ")[2].partition(" ")[0].rstrip(".,!?").lower()
    return text.startswith(" ") and can_be_noun(word) and not word.endswith("ing")


def general(text: str, values: Values, kept: Container[str] = ()) -> str:
    """A turn's gist with a noun for each value that is wanted, and with no other value but those `kept`.

    So flights to Oslo and to Rome read alike too.
    """
    for mention, noun in values:
        if mention.value.lower() not in kept:
            before, after = text[: mention.start], text[mention.end :]
            follows_preposition = not PREPOSITIONS.isdisjoint(words(before[-40:])[-1:])
            is_detail = follows_preposition or _starts_with_noun(after)  # the horror of "a horror film"
            text = before + ("" if is_detail else _stand_in(mention.value, noun)) + after
    return gist(text)
