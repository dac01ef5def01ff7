"""Merges the spellings of a term: case, spacing and punctuation, and typos of a much more frequent term."""

from collections import Counter, defaultdict

from wordfreq import get_frequency_dict

from ..metrics.term_match.term_scores import term_key

_SHORTEST, _LONGEST, _TIMES_AS_OFTEN = 5, 40, 3


def _one_edit(a: str, b: str) -> bool:
    """Whether one inserted, dropped, changed or swapped letter, not the first, leads from one to the other."""
    at = next((index for index, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))
    a, b = a[at:], b[at:]
    return at > 0 and (a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:]))


def canonical_spellings(counts: Counter[str]) -> dict[str, str]:
    """For each spelling, the most frequent spelling of its term."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, count in counts.most_common():
        groups[term_key(spelling) or spelling][spelling] = count
    usual = {key: next(iter(group)) for key, group in groups.items()}
    by_deletion: dict[str, list[str]] = defaultdict(list)  # keys one edit apart share one of these
    for key in sorted(groups, key=lambda key: -groups[key].total()):
        if not key.isalpha() or not _SHORTEST <= len(key) <= _LONGEST:
            continue
        deletions = [key, *(key[:at] + key[at + 1 :] for at in range(len(key)))]
        enough = _TIMES_AS_OFTEN * groups[key].total()
        near = [
            k for d in deletions for k in by_deletion.get(d, ()) if groups[k].total() >= enough and _one_edit(key, k)
        ]
        if near and _has_typo(usual[key], usual[best := max(near, key=lambda k: groups[k].total())]):
            usual[key] = usual[best]
        elif groups[key].total() >= _TIMES_AS_OFTEN:
            for deletion in deletions:
                by_deletion[deletion].append(key)
    return {spelling: usual[key] for key, group in groups.items() for spelling in group}


def _has_typo(rare: str, frequent: str) -> bool:
    """Austria is no typo for Austrian: the word that differs must not be one that people use."""
    words = get_frequency_dict("en", "large")
    return any(words.get(word, 0) < 2e-7 for word in set(rare.lower().split()) - set(frequent.lower().split()))
