"""What people type after a value, and is no part of it, as in "41 thx" and "Friday 🙏"."""

import re

# In lower case alone, since a title may end in "Please" or "XX".
_WORDS = "please|pls|plz|thanks|thankyou|thanx|thx|tysm|cheers|xx+|xo(?:xo)+"
_EMOJI = "\U0001f300-\U0001faff\u263a\u2705\u2728\u2764"  # and not the stars, which rate a hotel
SIGN_OFF = re.compile(rf"\b(?:{_WORDS})\b|[{_EMOJI}]")
_AT_THE_END = re.compile(rf"(?:[,.!]* (?:{_WORDS}|thank you|x)|[,.! ]*[{_EMOJI}][\ufe0f\u200d]?)+$")


def without_sign_off(said: str) -> str:
    """For a short date, time or amount in lower case. After those, a lone x is a kiss."""
    return _AT_THE_END.sub("", said)
