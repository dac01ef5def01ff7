"""Whether the user names a value only to turn it down, in so many words."""

import re

from .steps import Mention

_REFUSAL = re.compile(
    r"(?:\b(?:any|every)(?:thing|where| \w+)? (?:but|except(?: for)?|apart from)|\b(?:other|rather) than|\binstead of"
    r"|(?<!\bthere )(?<!\bhave )(?<!\bgot )\bnothing(?: too)?"
    r"|\b(?:(?:ca|must|should)n['’]?t|cannot|(?:must|should) not) be"
    r"|(?<!\bwhy )(?<!\bif )\bnot|(?:\bnot|n['’]?t) (?:want|like))(?: (?:in|on|at|to|from))?(?: (?:the|an?|any))? $",
    re.IGNORECASE,
)
_REFUSAL_REACH = 40  # characters


def is_refused(mention: Mention) -> bool:
    """As in "anything but Italian"."""
    utterance = mention.place.utterance
    refusal = _REFUSAL.search(utterance.text, max(0, mention.start - _REFUSAL_REACH), mention.start)
    return utterance.speaker == "user" and refusal is not None
