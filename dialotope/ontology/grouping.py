"""Clusters mentions into slots, with no slot count given. Time and memory are linear in the number of mentions.

Mentions are first cut into many small, pure groups. A trained judge then merges those that are one slot, and another
drops the values that do not belong.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from torch import Tensor

from .evidence import PART, Facts, Floats, Groups, Labels, by_parts, counted, member_evidence, pair_evidence
from .judges import Judge, Judges
from .similarity import views

_SAMPLE = 5000
_FINENESS = 9.0  # the first groups number this many times the root of the sample's size
_STRESS = 1.6  # on the topic and the question in the first cut of dialogues, which keeps its groups pure
_SAME = (0.57, 0.42)  # the least probability that groups which merge are one slot: in lone utterances, in dialogues
_BELONGS = 0.15  # the least probability that a value which stays belongs
_OF_THE_BEST = {200: 0.2, 2000: 0.6}  # and its least ratio to the group's surest; in few mentions, most values are rare
ONE_VALUE = 0.85  # a slot offers a choice, so a group in which one value has more than this share is none
_OPPOSED = 0.04  # groups whose cues are more opposed than this never merge
_SMALLEST = {100: 2, 200: 3, 1500: 6, 8000: 9, 200_000: 200}  # by the number of mentions, the fewest in a slot
_STRAYS = 0.2  # the most of a group's mentions that another group's values make up, if they are only strays
_NEARLY = 0.6  # groups that come within this share of merging may be one


class Grouping(NamedTuple):
    labels: Labels  # each mention's group, or -1
    belongs: Floats  # for each mention, the probability that its value belongs there
    twins: dict[int, tuple[int, float]]  # for a group, a larger one that it nearly merged with, and the probability


def tree(vectors: Tensor, method: str) -> Floats:
    """SciPy's linkage of rows of length one: by cosine distance, or for Ward's method by Euclidean distance."""
    distances = squareform((1 - vectors @ vectors.T).clamp_(min=0).numpy(), checks=False)
    return linkage(np.sqrt(2 * distances) if method == "ward" else distances, method)


def sums(vectors: Tensor, labels: Labels) -> Tensor:
    """(groups, size). Label -1 is no group."""
    totals = torch.zeros(int(labels.max(initial=-1)) + 2, vectors.shape[1])
    for part, own in zip(vectors.split(PART), torch.from_numpy(labels + 1).split(PART)):
        totals.index_add_(0, own, part.float())
    return totals[1:]


def _stressed(vectors: Tensor, facts: Facts) -> Tensor:
    stressed = vectors.to(torch.float32, copy=True)
    for name in ("topic", "question"):
        views(stressed)[name].mul_(1 + (_STRESS - 1) * facts.in_dialogue)
    return torch.nn.functional.normalize(stressed)


def first_groups(vectors: Tensor, facts: Facts) -> tuple[Labels, Groups]:
    """Ward's method on a sample, whose groups all mentions then join. A rival of its group's usual cue is set apart."""
    sample = _stressed(vectors[np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]], facts)
    count = max(2, min(len(sample) // 3, round(_FINENESS * len(sample) ** 0.5)))
    seeds = fcluster(tree(sample, "ward"), count, "maxclust").astype(np.int64) - 1
    totals = torch.nn.functional.pad(sums(sample, seeds), (0, 0, 0, 1))  # so that there is always a next nearest
    centres = torch.nn.functional.normalize(totals)
    labels, second = by_parts(lambda part: (_stressed(part, facts) @ centres.T).topk(2).indices, vectors).T.numpy()
    cues = len(facts.rivals)
    usual = counted(labels, facts.cue, (count + 1, cues)).toarray()[:, 1:].argmax(1) + 1
    apart = facts.cue * (facts.rivals[usual[labels], facts.cue] > 0)
    kept, labels = np.unique(cues * labels + apart, return_inverse=True)
    second = np.searchsorted(kept, cues * second).clip(max=len(kept) - 1)
    return labels, Groups.of(labels, second, sums(vectors, labels), facts)


def _sameness(groups: Groups, judge: Judge) -> Floats:
    """(groups, groups): the probability that two are one slot."""
    same = judge(pair_evidence(groups)).sigmoid().fill_diagonal_(0).numpy()
    same[groups.opposition(strays=1) > _OPPOSED] = 0
    same[groups.unlike_labels()] = 0
    return same


def merging(labels: Labels, groups: Groups, judge: Judge, least: float) -> Iterator[tuple[Labels, Groups]]:
    """The groups as given, and after each round in which those that are each other's best match merge."""
    while True:
        yield labels, groups
        same = _sameness(groups, judge)
        own, best, sure = np.arange(len(same)), same.argmax(1), same.max(1)
        joins = (best[best] == own) & (sure >= max(least, 0.8 * sure.max()))
        if not joins.any():
            return
        _, into = np.unique(np.where(joins, np.minimum(own, best), own), return_inverse=True)
        labels, groups = into[labels], groups.merged(into)


def _by_size(settings: Mapping[int, float], mentions: int) -> float:
    return float(np.interp(mentions, list(settings), list(settings.values())))


def _staying(labels: Labels, entries: Labels, belongs: Floats) -> NDArray[np.bool_]:
    """For each mention, whether its value stays in its group. `entries` number each value of each group."""
    best, commonest = np.zeros((2, labels.max() + 1))
    np.maximum.at(best, labels, belongs)
    stays = belongs >= np.maximum(_BELONGS, _by_size(_OF_THE_BEST, len(labels)) * best[labels])
    np.maximum.at(commonest, labels, np.bincount(entries, stays)[entries])
    offers_choice = commonest <= ONE_VALUE * np.bincount(labels, stays)
    return stays & offers_choice[labels]


def _strays_sent_home(labels: Labels, facts: Facts) -> Labels:
    """A value that is mostly in one group leaves any other that has little else in common with that one."""
    rows = np.flatnonzero(labels >= 0)
    if not len(rows):
        return labels
    groups, values = labels[rows], facts.value[rows]
    counts = counted(groups, values)  # (groups, values)
    shared = (counts @ (counts > 0).T).toarray() / counts.sum(1).clip(1)[:, None]
    homes = counts.argmax(0)[values]
    strays = (2 * counts[groups, values] <= counts[homes, values]) & (shared[groups, homes] < _STRAYS)
    labels = labels.copy()
    labels[rows[strays]] = homes[strays]
    return labels


def smallest_slot(mentions: int) -> float:
    """The fewest mentions that make a slot, in a corpus of so many."""
    return _by_size(_SMALLEST, mentions)


def group(vectors: Tensor, facts: Facts, judges: Judges) -> Grouping:
    if len(vectors) < 2:
        return Grouping(np.full(len(vectors), -1), np.zeros(len(vectors)), {})
    least = float(np.interp(facts.in_dialogue, [0, 1], _SAME))
    labels, groups = first_groups(vectors, facts)
    for merged in merging(labels, groups, judges.pairs, least):
        labels, groups = merged
    evidence, entries = member_evidence(labels, groups, vectors, facts)
    belongs = judges.members(evidence).sigmoid().numpy()[entries]
    labels = _strays_sent_home(np.where(_staying(labels, entries, belongs), labels, -1), facts)
    kept = np.bincount(labels[labels >= 0], minlength=len(groups.sizes)) >= smallest_slot(len(labels))
    same = _sameness(groups, judges.pairs) * kept * (groups.sizes[:, None] <= groups.sizes)
    twins = {own: (int(row.argmax()), float(row.max())) for own, row in enumerate(same) if row.max() >= _NEARLY * least}
    return Grouping(np.where(kept[labels], labels, -1), belongs, twins)
