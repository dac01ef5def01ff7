"""The private details that their form, or a plain word before them, gives away. The model finds the rest.

Every search is anchored or bounded, so time grows with the text's length alone.
"""

import re
from collections.abc import Iterable, Iterator

from stdnum import iban, luhn
from wordfreq import get_frequency_dict

from ..modeling.parsing_numbers import NUMBER_WORDS
from .cues import LOOSE_CUES, ORDINARY, PLAIN_CUES
from .details import NUMBERS, Detail
from .passwords import names_a_password, passwords

_REACH, _NEAR = 80, 40  # characters in which a cue counts: for a long number, and for a short one
_LONG = 7  # digits
_SPOKEN = {word: str(number) for word, number in NUMBER_WORDS.items()}
_SPOKEN |= {"oh": "0", "o": "0", "nought": "0", "hundred": "00"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_GROUP = re.compile(rf"\d+|(?<![^\W\d])(?:{'|'.join([*_SPOKEN, *_REPEATS])})(?![^\W\d])(?!')", re.IGNORECASE)
_GAP = r"(?:[\s().,/_*\-\u200b-\u2015]|&nbsp;|%20|dash|hyphen){0,4}"
_RUN = re.compile(rf"\+?\(?(?:{_GROUP.pattern})(?:{_GAP}(?:{_GROUP.pattern}))*+", re.IGNORECASE)
_MAY_BE_NUMBER = re.compile(r"\d[^\d:]{0,12}\d[^\d:]{0,12}\d")
_KEPT = re.compile(  # dates, times and amounts, whose digits are no part of a number beside them
    r"(?=[\d$£€¥₹])(?:"  # which spares the search at most places
    r"(?<![\d+./-])(?:(?:19|20)\d\d([/.-])[01]?\d\1[0-3]?\d|[0-3]?\d([/.-])[0-3]?\d\2(?:19|20)\d\d"
    r"|[0-3]?\d/[0-3]?\d(?:/\d\d)?)(?![./-]?\d)"
    r"|(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)|(?<![\d.])[0-2]?\d\.[0-5]\d(?![.]?\d)"
    r"|[$£€¥₹] ?\d[\d,.]{0,15}(?: ?- ?\d[\d,.]{0,15})?|(?<![\d,])\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d)?(?!,?\d)"
    r"|(?<![\d.])\d{1,9}(?:\.\d\d)? ?"
    r"(?:usd|eur|gbp|dollars|euros|pounds|miles|km|kg|[gtm]b|[ap]m|people|%(?!\d))(?![a-z]))",
    re.IGNORECASE,
)
_LINK = re.compile(  # what may stand between a cue and its value
    r"(?:[\s:=#,.\"'’-]|\b(?:s|is|was|it|number|code|now|[wsc]h?ould|be|just|still|(?:for|on) (?:the|my) \w+)\b)*+",
    re.IGNORECASE,
)
_LAST_DIGITS = re.compile(
    r"(?i)(?:\b(?:card|visa|amex|account|one)\b.{0,12}\bend(?:s|ing)(?: in| with)?|[*x]{4})[ :-]*$"
)
_NUMBERED = (*NUMBERS, "password")

_AT = re.compile(r" ?(?:@|%40|&#64;|[(\[{]at[)\]}]) ?|(?P<word> at )", re.IGNORECASE)
_MAY_BE_AT = re.compile(r"[ (\[{][aA][tT][ )\]}]|%40|&#64;")
_DOT = r"(?:\.| \. | dot | ?[(\[{]dot[)\]}] ?)"
_USER = re.compile(rf"(?:[\w+%'-]+(?:{_DOT}| underscore | dash | hyphen ))*[\w+%'-]+$", re.IGNORECASE)
_MAIL_HOST = r"(?:g ?mail|hot ?mail|yahoo|outlook|icloud|aol|proton(?:mail)?|gmx)\b"
_HOST = re.compile(rf"(?:[^\W_][\w-]*{_DOT})+[a-z]{{2,}}\b|{_MAIL_HOST}", re.IGNORECASE)
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b", re.IGNORECASE)
_MAY_BE_CODE = re.compile(r"\d(?:(?<=[A-Za-z]\d)|-\d\d-| \d\d )")  # a quick test that each of the shapes passes
_SHAPES = {
    "government_id": re.compile(r"(?i)(?<![\w-])(?:\d{3}-\d\d-\d{4}|[a-z]{2}(?:\d{6}|(?: \d\d){3} )[a-d])(?![\w-])"),
    "postcode": re.compile(
        r"(?i)\b[a-pr-uwyz][a-hk-y]?\d[a-z\d]? \d(?!st|nd|rd|th|[gt]b|ft|lb|hr|yr|oz|hp|pt)[abd-hjlnp-uw-z]{2}\b"
    ),
}
_UNSPACED = re.compile(r"\S+")
_WORD_BREAKS = str.maketrans(",.-", "   ")


def by_form(text: str) -> list[Detail]:
    """Details whose form leaves no doubt of their kind."""
    found = list(_email_addresses(text)) if "@" in text or _MAY_BE_AT.search(text) else []
    if _MAY_BE_CODE.search(text):
        found += _ibans(text)
        found += [Detail(*match.span(), kind) for kind, shape in _SHAPES.items() for match in shape.finditer(text)]
    return found


def by_cue(text: str, question: str) -> list[Detail]:
    """Long numbers, and what the words before it or the `question` announce."""
    found = list(_numbers(text, question))
    if names_a_password(text) or names_a_password(question):
        found += passwords(text, question, is_asked=_asked(question) == "password")
    return found


def other_pins(text: str, question: str, found: Iterable[Detail]) -> Iterator[Detail]:
    """The numbers as long as a PIN `found` in their turn, or as one that is asked for: "1188, or else 2019"."""
    lengths = {len("".join(digit_groups(text[start:end]))) for start, end, kind in found if kind == "pin"}
    if "pin" in question.lower() and _asked(question) == "pin":
        lengths |= {4, 5, 6}
    for run in number_runs(text) if lengths else ():
        cue, _ = LOOSE_CUES.last(text[max(0, run.start() - _NEAR) : run.start()])
        if len("".join(digit_groups(run[0]))) in lengths and cue != ORDINARY:
            yield Detail(*run.span(), "pin")


def _is_dictated(lower: str) -> bool:
    words = lower.translate(_WORD_BREAKS).split()
    return (
        not _SPOKEN.keys().isdisjoint(words)
        and sum(word in _SPOKEN or word in _REPEATS or word.isdigit() for word in words) > 1
    )


def _is_common(word: str) -> bool:
    return get_frequency_dict("en").get(word.lower(), 0) > 2e-5


def _email_addresses(text: str) -> Iterator[Detail]:
    for at in _AT.finditer(text):
        host = _HOST.match(text, at.end(), at.end() + _REACH)
        user = host and _USER.search(text, max(0, at.start() - _REACH), at.start())
        if not host or not user:
            continue
        is_sentence = at["word"] and _is_common(user[0])  # "I saw it at example.com"
        if not is_sentence or re.match(_MAIL_HOST, host[0], re.IGNORECASE):
            yield Detail(user.start(), host.end(), "email")


def _ibans(text: str) -> Iterator[Detail]:
    for found in _IBAN.finditer(text):
        ends = [word.end() for word in _UNSPACED.finditer(found[0])]  # the next words may look like its last groups
        for end in ends:
            if iban.is_valid(found[0][:end], check_country=False):
                yield Detail(found.start(), found.start() + end, "account_number")


def _asked(question: str) -> str:
    """The kind that a question ends by asking for."""
    kind, rest = PLAIN_CUES.last(question[-_REACH:])
    return kind if len(rest.split()) <= 3 and not re.search(r"[.?!] +\w|^ (?:is|was|has) ", rest) else ""


def digit_groups(said: str) -> list[str]:
    """The digits of a number that is typed or dictated: "oh double 7 900" gives 0, 77 and 900."""
    groups: list[str] = []
    repeat, after_tens = 1, False
    for word in _GROUP.findall(said.lower().replace("%20", " ")):
        digits = _SPOKEN.get(word, word)
        if word in _REPEATS:
            repeat = _REPEATS[word]
        elif after_tens and len(digits) == 1 and word in _SPOKEN:
            groups[-1] = groups[-1][0] + digits
        else:
            groups.append(digits[0] * (repeat - 1) + digits)
            repeat = 1
        after_tens = word.endswith("ty")
    return groups


def _without_kept(text: str) -> str:
    return _KEPT.sub(lambda kept: "\0" * len(kept[0]), text)


def number_runs(text: str) -> Iterator[re.Match[str]]:
    """Each run of digits and spoken digits, however it is spaced, in a text that has three digits or more."""
    may_have_one = _MAY_BE_NUMBER.search(text) or _is_dictated(text.lower())
    return _RUN.finditer(_without_kept(text) if may_have_one else "")


def _numbers(text: str, question: str) -> Iterator[Detail]:
    for run in number_runs(text):
        groups, before = digit_groups(run[0]), text[max(0, run.start() - _REACH) : run.start()]
        digits = sum(map(len, groups))
        if digits < 3:
            continue
        is_bare = len(text) - len(run[0]) < 10 and not text[run.end() :].strip(".!? ")
        kind = _announced(before[-_NEAR:]) or (_asked(question) if is_bare else "")
        if kind in _NUMBERED:
            yield Detail(*run.span(), kind)
        elif digits >= _LONG:
            cue = LOOSE_CUES.last(before)[0] or LOOSE_CUES.last(question[-_REACH:])[0]
            if kind := _long_number(run[0], groups, cue):
                yield Detail(*run.span(), kind)


def _announced(before: str) -> str:
    if _LAST_DIGITS.search(before):
        return "account_number" if "account" in before.lower() else "card_number"
    kind, rest = PLAIN_CUES.last(before)
    return kind if _LINK.fullmatch(rest) else ""


def _long_number(said: str, groups: list[str], cue: str) -> str:
    """The kind of a number that is too long to be a quantity, or ""."""
    digits, sizes = "".join(groups), set(map(len, groups))
    if len(digits) < (_LONG if len(groups) == 1 or sizes == {1} else 9):
        return ""
    if 15 <= len(digits) <= 19 and digits[0] in "23456" and (luhn.is_valid(digits) or sizes == {4}):
        return "card_number" if cue != ORDINARY or sizes == {4} or len(digits) == 16 else ""
    is_dialled = said[0] in "+(" or digits[0] == "0" or list(map(len, groups))[-3:] == [3, 3, 4]
    if is_dialled and cue in ("", ORDINARY, "phone") and _is_phone(said, digits):
        return "phone" if cue != ORDINARY or len(groups) > 1 or said[0] == "+" else ""
    is_list = said[0].isdigit() and sizes != {1} and not is_dialled and (max(sizes) <= 2 or "," in said)
    is_round = all(group.endswith("00") for group in groups) and digits.endswith("000")
    if cue == ORDINARY or (not cue and (is_list or is_round)):
        return ""
    return cue if cue in _NUMBERED else "phone" if _is_phone(said, digits) else "account_number"


def _is_phone(said: str, digits: str) -> bool:
    import phonenumbers  # its tables take long to load, and most logs have no long number

    number = "+" + digits if said[0] == "+" else digits
    regions = ("GB", "FR", "AU") if digits[0] == "0" else ("US",)
    return len(digits) > 8 and any(phonenumbers.is_possible_number_string(number, region) for region in regions)
