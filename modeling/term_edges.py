"""What the text itself says about where terms begin and end, laid over the tagger's probabilities."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .kinds import DAYS, MONTHS
from .sign_offs import SIGN_OFF
from .spans import Floats
from .values import CURRENCY_SIGNS

Offsets = Sequence[tuple[int, int]]

GREETINGS = (
    "hi hii hiya hello helo hallo hullo hey heya howdy greetings thanks thankyou thanx thx ty tysm cheers "
    "bye goodbye please pls plz"
).split()
_NO_TERM = re.compile(
    r"(?:[,:;] ?)?(?:(?<![\w.+-])@\w+|\b(?:https?://|www\.)\S+)"  # a handle or a link
    r"|^good (?:morning|afternoon|evening)\b|\bthank (?:you|u)\b(?! [a-z]*(?:card|note|gift))",
    re.IGNORECASE,
)
_COURTESY = re.compile(rf"\b(?:{'|'.join(GREETINGS)})\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"(?<=[^\W\d]) ?([,;/])(?= ?[^\W\d])")
_DAY_THEN_TIME = re.compile(
    rf"\b(?:{'|'.join(DAYS)}|today|tomorrow|tonight)(,?) (?=\d\d?(?::\d\d| ?[ap]\.?m\b))", re.IGNORECASE
)
_WEEKDAY, _MONTH = ("|".join(f"{name[:3]}(?:{name[3:]})?" for name in names) for names in (DAYS, MONTHS))
# An ordinal with no "the" and no month is a date only if no noun follows, as one does in "Monday, 1st class".
_ORDINAL = r"\d\d?(?:st|nd|rd|th)\b"
_NO_NOUN = r"(?![ -]\w)|(?=[ ](?:of|at|in|on|from|to|until|for|and|or|if|please)\b)"
_DAY_THEN_DATE = re.compile(
    rf"""\b(?:{_WEEKDAY}),?[ ](?:
        (?:{_MONTH})(?=[ ](?:the[ ])?\d)
      | (?:the[ ])?(?:{_ORDINAL}|\d\d?)(?=[ ](?:{_MONTH})\b)
      | the[ ]{_ORDINAL}
      | {_ORDINAL}(?:{_NO_NOUN})
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# Without its sign, a value would be another one.
_SIGN_AFTER = re.compile(r"(?<=[^\W_])(?:\+\+?|[#%])(?![\w+])|(?<=\d)[-/]\d+")  # C++, S24+, 2-3, 11/2
_SIGN_BEFORE = re.compile(rf"(?:[{CURRENCY_SIGNS}]|(?<!\S)-)(?=\d)")
_MODEL_NUMBER = re.compile(r"(?<=[a-z] )(?=[A-Z]{1,2}\d{1,3}\b)")
_LETTER = re.compile(r"(?<=[a-z] )(?:[B-HJ-Z](?![\w'’.&/-]\w|\w)|A(?=[,.?!]|$| (?:please|and|or)\b))")  # vitamin A
_CONJUNCTIONS = ("and", "or")
_ROUND = ("hundred", "thousand")  # "and" goes on with the number after these
_LONGEST_ITEM = 3  # words
_IN_TERM = 0.3  # the probability from which a word counts as an item of a list


def mend_edges(text: str, offsets: Offsets, starts: Floats, goes_on: Floats) -> None:
    """Changes one text's probabilities in place: that a term starts at each word, and that one goes on there.

    Handles, links, greetings and thanks are no terms, and no term ends in a sign-off. A value keeps its signs, and a
    date its weekday. Items of a list are terms apart, as are a day and a time.
    """

    def word_at(character: int) -> int:
        return bisect_left(offsets, (character, 0))

    def is_last(word: int) -> bool:
        return word + 1 >= len(offsets) or goes_on[word + 1] < 0.5

    for found in _NO_TERM.finditer(text):
        covered = slice(word_at(found.start()), word_at(found.end()))
        starts[covered] = goes_on[covered] = 0
    for found in _COURTESY.finditer(text):  # "Hello Kitty" stays a term: only the word alone is ruled out
        word = word_at(found.start())
        if is_last(word) and not (word and found[0] == "HI"):  # Hawaii
            starts[word : word + 1] = 0
    for found in reversed(list(SIGN_OFF.finditer(text))):
        if is_last(word := word_at(found.start())):
            starts[word : word + 1] = goes_on[word : word + 1] = 0

    for found in _SIGN_AFTER.finditer(text):
        joined = slice(word_at(found.start()), word_at(found.end()))
        starts[joined], goes_on[joined] = 0, 1
    for found in _DAY_THEN_DATE.finditer(text):
        day, end = word_at(found.start()), word_at(found.end())
        starts[day] = starts[day:end].max()
        starts[day + 1 : end], goes_on[day + 1 : end] = 0, 1
    for found in _SIGN_BEFORE.finditer(text):
        sign = word_at(found.start())
        starts[sign] = min(1, starts[sign] + starts[sign + 1])
        starts[sign + 1], goes_on[sign + 1] = 0, 1
    for found in _MODEL_NUMBER.finditer(text):
        code = word_at(found.start())
        if text[offsets[code - 1][0]].isupper() and starts[code - 1] >= 0.5:  # Galaxy S24
            starts[code], goes_on[code] = 0, 1
    for found in _LETTER.finditer(text):
        letter = word_at(found.start())
        if starts[letter] < 0.5:  # it goes with the word before it, if that is in a term
            goes_on[letter] = 1

    separators = [word_at(found.start(1)) for found in _SEPARATOR.finditer(text)]
    times = [(word_at(found.start(1)), word_at(found.end())) for found in _DAY_THEN_TIME.finditer(text)]
    if not separators and not times:
        return
    inside = _inside(starts, goes_on)
    words = [text[start:end] for start, end in offsets]
    cuts = [(at, at + 1) for at in _list_cuts(words, offsets, separators, inside)]
    for end, following in cuts + times:
        starts[following] = max(starts[following], inside[following])
        starts[end:following] = goes_on[end : following + 1] = 0


def _inside(starts: Floats, goes_on: Floats) -> list[float]:
    """The probability that each word is in a term."""
    inside, last = [], 0.0
    for start, go_on in zip(starts.tolist(), goes_on.tolist()):
        last = min(1.0, start + last * go_on)
        inside.append(last)
    return inside


def _list_cuts(words: list[str], offsets: Offsets, separators: list[int], inside: list[float]) -> Iterator[int]:
    """The separators that part a list's items, and its closing "and". One comma may be in a value: Austin, Texas."""
    conjunctions = [at for at, word in enumerate(words) if word in _CONJUNCTIONS and words[at - 1] not in _ROUND]
    joins = {*separators, *conjunctions}
    joins = {at for at in joins if 0 < at < len(words) - 1 and min(inside[at - 1], inside[at + 1]) >= _IN_TERM}
    for at in joins.intersection(separators):
        after = _next_join(at, joins, inside)
        lower_case = words[at + 1].islower()
        if after is not None and (lower_case or words[after] not in _CONJUNCTIONS):
            yield from (at, after)
        elif lower_case and words[at] == "," and offsets[at][1] == offsets[at + 1][0]:
            yield at


def _next_join(at: int, joins: set[int], inside: list[float]) -> int | None:
    """The join that ends the item after `at`, if a few words of a term lead up to one."""
    for word in range(at + 1, min(len(inside), at + _LONGEST_ITEM + 2)):
        if word in joins:
            return word
        if inside[word] < _IN_TERM:
            break
    return None
