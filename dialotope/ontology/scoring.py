"""Slot F1 and value F1 of an induced ontology against gold slots."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..datasets_scripts.dialogue import Dialogue, InputError
from ..datasets_scripts.labels import labelled_turns
from ..metrics.term_match.term_scores import term_set

FEWEST_MENTIONS = 10


def gold_slots(dialogues: Iterable[Dialogue]) -> list[Counter[str]]:
    slots: dict[str, Counter[str]] = defaultdict(Counter)
    for turn in labelled_turns(dialogues):
        for start, end, slot in turn.spans:
            if slot:
                slots[slot][turn.text[start:end]] += 1
    if all(values.total() < FEWEST_MENTIONS for values in slots.values()):
        raise InputError(f"the gold data has no slot with {FEWEST_MENTIONS} mentions or more")
    return list(slots.values())


def ontology_scores(induced: Sequence[Counter[str]], gold: Sequence[Counter[str]]) -> dict[str, float]:
    """Each slot is its values' counts. Slots with ten mentions are matched one-to-one by the F1 of their value sets.

    Slot F1 counts the pairs in which over half of the induced values are the partner's, and value F1 sums the pairs'
    F1. Both divide by the mean of the two slot counts, so that neither splitting nor lumping pays.
    """
    ours, theirs = ([term_set([list(s)]) for s in slots if s.total() >= FEWEST_MENTIONS] for slots in (induced, gold))
    shared = np.array([[len(a & b) for b in theirs] for a in ours]).reshape(len(ours), len(theirs))
    sizes, gold_sizes = (np.array([len(values) for values in side]) for side in (ours, theirs))
    f1 = 2 * shared / np.maximum(sizes[:, None] + gold_sizes, 1)
    rows, columns = linear_sum_assignment(f1, maximize=True)
    mean = max((len(ours) + len(theirs)) / 2, 1)
    return {
        "slot_f1": float((2 * shared[rows, columns] > sizes[rows]).sum() / mean),
        "value_f1": float(f1[rows, columns].sum() / mean),
        "slots": len(ours),
        "gold_slots": len(theirs),
    }
