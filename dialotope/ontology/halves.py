"""Joins slots of names that are halves of one, since users put their values in the very same frames.

Where a few values are said again and again, each makes a tight group of its own, which the judge is slow to merge.
"""

import math
from collections import Counter

from torch import Tensor, cosine_similarity

from .clues import before, sample
from .mentions import are_listed
from .similarity import views
from .slots import Draft

_SAME_FRAMES = 0.55  # the least product of the words that come just before their values
_SAME_ROLE = 0.65  # and the least cosine of their trained views
_TOGETHER = 0.25  # the most of a half's mentions that share a turn with the other half's, other than in a list


def _frames(own: Draft) -> dict[str, float]:
    """The words just before its values, as a vector. Bare answers, which all look the same, shorten it."""
    read = sample(own.mentions)
    counts = Counter(word for mention in read for word in before(mention).split()[-1:])
    return {word: math.sqrt(count / len(read)) for word, count in counts.items()}


def _are_said_together(own: Draft, larger: Draft) -> bool:
    theirs = {mention[:2]: mention for mention in larger.mentions}
    pairs = [sorted((mention, theirs[mention[:2]])) for mention in own.mentions if mention[:2] in theirs]
    return sum(not are_listed(*pair) for pair in pairs) > _TOGETHER * len(own.rows)


def wholes(members: list[Draft], vectors: Tensor) -> list[list[int]]:
    """The rows of each slot of one domain, once its halves are joined. The largest of `members` comes first."""
    frames = list(map(_frames, members))
    roles = [views(vectors[own.rows[:5000]])["trained"].float().mean(0) for own in members]

    def is_half(small: int, large: int) -> bool:
        own, larger = members[small], members[large]
        if not (own.is_proper and larger.is_proper):  # foods and drinks have the same frames too
            return False
        same_frames = sum(weight * frames[large].get(word, 0) for word, weight in frames[small].items())
        is_alike = same_frames >= _SAME_FRAMES and cosine_similarity(roles[small], roles[large], 0) >= _SAME_ROLE
        return bool(is_alike) and not _are_said_together(own, larger)

    rows: dict[int, list[int]] = {}
    for number, own in enumerate(members):
        whole = next((larger for larger in rows if is_half(number, larger)), number)
        rows[whole] = sorted(rows.get(whole, []) + own.rows)
    return list(rows.values())
