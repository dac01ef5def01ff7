"""Parts a slot that mixes several sorts of names, such as countries and states, where no question makes them one."""

from collections import Counter, defaultdict
from statistics import fmean

from .sentences import SentenceEncoder
from .slots import Draft
from .sorts import shipped_sorts

_ASKED = 0.3  # the share of a slot's mentions from which its questions say what belongs in it
_READ = 2000  # values, the commonest
_SURE, _LIKELY = 0.5, 0.3  # a value's chance of a sort: to show that the slot has that sort, and to go with it
_FEWEST, _SHARE = 20, 0.06  # the least number and share of a slot's values that are surely of one of its sorts


def by_sorts(own: Draft, encoder: SentenceEncoder) -> list[list[int]]:
    """The rows of each sort's mentions, and of those that are left."""
    is_asked = fmean(bool(mention.question) for mention in own.mentions) >= _ASKED
    if is_asked or len(own.values) < 2 * _FEWEST or not own.is_proper:
        return [own.rows]
    values = own.values[:_READ]
    guesses = shipped_sorts().of_each(encoder([value.text.lower() for value in values]))
    sure = Counter(sort for sort, chance in guesses if chance >= _SURE)
    sorts = {sort for sort, count in sure.items() if count >= max(_FEWEST, _SHARE * len(values))}
    if len(sorts) < 2:
        return [own.rows]
    sort_of: dict[str, str] = {}
    for value, (sort, chance) in zip(values, guesses):
        if sort in sorts and chance >= _LIKELY:
            sort_of |= dict.fromkeys([value.text, *value.variants], sort)
    parts = defaultdict(list)
    for row, mention in zip(own.rows, own.mentions):
        parts[sort_of.get(mention.value)].append(row)
    return list(parts.values())
