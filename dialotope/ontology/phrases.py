"""A shallow reading of a sentence: its noun phrases, the verb that governs each, and whether it is asked for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lemminflect import getInflection
from wordfreq import get_frequency_dict

from ..modeling.kinds import DAYS, MONTHS, SMALL_NUMBERS
from .english import AUXILIARIES, DETERMINERS, PLAIN, PREPOSITIONS, PRONOUNS, lemmas, sentences, words

_TOKEN = re.compile(r"[^\W\d_]+|\d\w*|[^\w\s'’-]")
_PHRASAL = re.compile(r"\b((?:check|pick|drop)(?:ed|ing|ped|ping)?)(?: (?:me|us|you|it|them) )?(in|out|up|off)\b")
_LONGEST = 400  # characters of a turn that are read
_CALENDAR = [*DAYS, *MONTHS, *SMALL_NUMBERS, *"zero tomorrow tonight yesterday next last pm dr mr".split()]
_NO_NOUNS = PLAIN | {word.lower() for word in _CALENDAR}
_BEFORE_VERB = frozenset("to please you u i we me can could ll d t not do and just also kindly s".split())
_BEFORE_GERUND = PREPOSITIONS | {"am", "m", "are", "re", "is", "be", "been", "was", "help", "you", "trouble"}
_PARTICLES = frozenset(["in", "out", "up", "off"])
_ASKING = frozenset(["what", "which", "many", "much", "your", "whose"])
_ASKING_FOR_THE = frozenset("is s are was provide me us have know confirm specify enter and".split())
_OF_SOMETHING = frozenset("kind type sort number name".split())  # "the kind of room" asks for a room
_ENDS = {"from": "from", "to": "to", "until": "to", "till": "to", "through": "to"}
_CLAUSE_END = re.compile(r"[.;!?]\s|\b(?:and|but)\b")
_LEAD = 6  # words
_WISHING = frozenset("need needs want wants like love".split())


class Phrase(NamedTuple):
    words: tuple[str, ...]  # the last is its noun
    verb: str  # what the user wants done with it, in the dictionary form; "want" for a bare wish, and "" for nothing
    before: str  # the word just before it
    is_object: bool  # it is the first phrase after its verb
    asked: bool  # "which room", "your budget"


def singular(noun: str) -> str:
    return lemmas(noun).get("NOUN", noun)


def plural(noun: str) -> str:
    forms = getInflection(noun, "NNS") if noun.isalpha() and noun != "people" else ()
    return forms[0] if forms else noun


def can_be_noun(word: str) -> bool:
    """A word that the dictionary lacks counts if it is in common use, as "wifi" is."""
    if word in _NO_NOUNS or len(word) < 2 or not word.isalpha():
        return False
    parts = lemmas(word)
    if "ADJ" in parts and "ADV" in parts:  # the dictionary has "long" and "fast" as nouns too
        return False
    return "NOUN" in parts if parts else word in get_frequency_dict("en", "small")


def is_participle(word: str) -> bool:
    """As "lost" and "declined" are."""
    verb = lemmas(word).get("VERB", word)
    return word not in PLAIN and word != verb and word in getInflection(verb, "VBN", inflect_oov=False)


def _is_verb(word: str, before: str, commands: bool) -> bool:
    parts = lemmas(word)
    if word in PLAIN or "VERB" not in parts or before in DETERMINERS or before in _ASKING:
        return False
    if "NOUN" not in parts and "ADJ" not in parts:
        return True
    if word.endswith("ing") and word != parts["VERB"]:
        return before in _BEFORE_GERUND
    opens_clause = not before.isalnum()
    return word == parts["VERB"] and (before in _BEFORE_VERB or (commands and opens_clause))


def _is_new_verb(word: str, earlier: list[str]) -> bool:
    """One that the dictionary lacks, as in "I want to unsubscribe"."""
    follows_wish = earlier[1:] == ["to"] and earlier[0] in _WISHING
    return follows_wish and not lemmas(word) and word not in PLAIN and word in get_frequency_dict("en", "large")


def _is_asked(earlier: list[str], last: Phrase | None) -> bool:
    """From the words that lead up to a phrase in a question."""
    earlier = [word for word in earlier[-6:] if word not in ("preferred", "desired", "particular", "specific", "exact")]
    third, second, first = ["", "", "", *earlier][-3:]
    if "of" in (first, second) and last and last.words[-1] in _OF_SOMETHING:
        return last.asked
    bare = len(earlier) <= 1 and first in ("", "the", "any", "and")  # "Order number?"
    return bare or first in _ASKING or (first == "the" and second in _ASKING_FOR_THE and third != "where")


def _is_request(word: str, earlier: list[str]) -> bool:
    """Whether a verb says what the user wants done: "to cancel" and "can I cancel" do, "was cancelled" does not."""
    third, second, first = ["", "", "", *earlier[-3:]][-3:]
    verb = lemmas(word)["VERB"]
    if word != verb:
        return word.endswith("ing") and (verb in ("look", "search") or first in PREPOSITIONS or first == "help")
    if first in ("i", "we"):
        return second in ("can", "could", "may") or (third == "how" and second in ("do", "would"))
    if first in ("you", "u"):
        return second in ("can", "could", "would", "will")
    return not first.isalnum() or first in ("to", "please", "me", "and", "just", "kindly", "s")


def _phrases(sentence: str, commands: bool) -> Iterator[Phrase]:
    tokens = _TOKEN.findall(sentence.lower())
    verb, wants_object, last = "", False, None
    at = 0
    while at < len(tokens):
        word, before = tokens[at], tokens[at - 1] if at else ""
        if _is_new_verb(word, tokens[max(0, at - 2) : at]):
            verb, wants_object = word, True
            at += 1
            continue
        if word in _WISHING or _is_verb(word, before, commands):
            if word in _WISHING and (not verb or before in PRONOUNS | AUXILIARIES):
                verb, wants_object = "want", True
            elif word not in _WISHING:
                wants_object = _is_request(word, tokens[:at])
                verb = lemmas(word)["VERB"] if wants_object else ""
            at += 1
            continue
        end = _phrase_end(tokens, at)
        if end > at:
            last = Phrase(tuple(tokens[at:end]), verb, before, wants_object, _is_asked(tokens[:at], last))
            wants_object = False
            yield last
        at = max(end, at + 1)


def _phrase_end(tokens: list[str], start: int) -> int:
    """Past the last noun in the run of nouns and their modifiers that begins at `start`."""
    end = start
    for at in range(start, min(len(tokens), start + 4)):
        word = tokens[at]
        modifies = word not in _NO_NOUNS and ("ADJ" in lemmas(word) or (at == start and "VERB" in lemmas(word)))
        if word == "id" and tokens[at + 1 : at + 2] in (["like"], ["love"]):
            break
        particle = at == start + 1 and word in _PARTICLES and tokens[start] in ("check", "pick", "drop")
        if can_be_noun(word) and not (at > start and word.endswith("ing") and "VERB" in lemmas(word)):
            end = at + 1
        elif not (modifies or particle):
            break
    return end


@lru_cache(maxsize=1 << 14)
def phrases(text: str, commands: bool = False) -> tuple[Phrase, ...]:
    """With `commands`, a sentence's first word is a verb if it can be, as in "Book flight"."""
    return tuple(phrase for sentence in sentences(text[:_LONGEST]) for phrase in _phrases(sentence, commands))


@lru_cache(maxsize=1 << 14)
def asking(turn: str) -> str:
    """The part of a system's turn that asks something: its questions or, with no question mark, its last sentence."""
    said = sentences(turn[-_LONGEST:])
    return " ".join([sentence for sentence in said if sentence.endswith("?")] or said[-1:])


@lru_cache(maxsize=1 << 14)
def keywords(text: str) -> frozenset[str]:
    """Its words of content in their dictionary forms, where "check in" and "check out" are two different ones."""
    tokens = _TOKEN.findall(_PHRASAL.sub(r"\1 \2", text.lower()))
    found = set()
    for word, following in zip(tokens, [*tokens[1:], ""]):
        parts = lemmas(word)
        if word not in _NO_NOUNS and parts:
            lemma = parts.get("VERB") or parts.get("NOUN") or word
            joined = following in _PARTICLES and lemma in ("check", "pick", "drop", "move", "set", "wrap", "kick")
            found.add(f"{lemma} {following}" if joined else lemma)
    return frozenset(found)


def lead_words(before: str) -> frozenset[str]:
    """The keywords that lead up to a value within its clause, with "from" or "to" if such a word comes just before."""
    said = words(_CLAUSE_END.split(before[-80:])[-1])[-_LEAD:]
    last = next((word for word in reversed(said) if word != "the"), "")
    return keywords(" ".join(said)) | ({_ENDS[last]} if last in _ENDS else frozenset())
