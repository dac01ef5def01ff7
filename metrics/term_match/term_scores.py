"""Precision, recall and F1 over sets of distinct terms, with no partial credit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

NON_CONTENT = frozenset({"a", "an", "the", "at", "by", "for", "from", "in", "of", "on", "to", "with", "and", "or"})
_WORD = re.compile(r"(?:[^\W_]|(?<=\d)[.:](?=\d))+")


def term_key(term: str) -> str:
    """A term without case, punctuation, spacing, or non-content words at its ends. 2.5 stays apart from 25.

    >>> term_key("at The Rosa's B&B")
    'rosasbb'
    """
    chunks = unicodedata.normalize("NFKC", term).casefold().split()
    words = [word for chunk in chunks if (word := "".join(_WORD.findall(chunk)))]
    content = [index for index, word in enumerate(words) if word not in NON_CONTENT]
    return "".join(words[content[0] : content[-1] + 1] if content else words)


def term_set(utterances: Iterable[Sequence[str]]) -> set[str]:
    terms: set[str] = set()
    for utterance in utterances:
        if isinstance(utterance, str):
            raise ValueError(f"each utterance needs a list of terms, not the string {utterance[:40]!r}")
        terms.update(utterance)
    return set(map(term_key, terms)) - {""}


def term_match(predictions: Iterable[Sequence[str]], references: Iterable[Sequence[str]]) -> dict[str, float]:
    """Each argument has a list of terms for each utterance."""
    predicted, gold = term_set(predictions), term_set(references)
    found = len(predicted & gold)
    return {
        "f1": 2 * found / max(len(predicted) + len(gold), 1),
        "recall": found / max(len(gold), 1),
        "precision": found / max(len(predicted), 1),
        "predicted_terms": len(predicted),
        "gold_terms": len(gold),
    }
