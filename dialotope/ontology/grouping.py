"""Clusters mentions into slots, with no slot count given. Time and memory are linear in the number of mentions."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from torch import Tensor

Labels = NDArray[np.int64]
_SAMPLE = 3000
_TOGETHER = 0.43  # the least mean similarity between two groups that join
_MEMBER = 0.66  # the least similarity of a mention to its slot's centre
_ALIKE = 0.46  # the least similarity of two centres that may merge for sharing values
_SHARED = 0.69  # and the least share of the overlap in values that two samples of one slot would have
_SMALLEST = 0.004  # the least share of all mentions in a slot


def average_linkage(vectors: Tensor, together: float) -> Labels:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    distances = squareform((1 - vectors @ vectors.T).clamp_(min=0).numpy(), checks=False)
    return fcluster(linkage(distances, "average"), 1 - together, "distance").astype(np.int64) - 1


def centres(vectors: Tensor, labels: Labels) -> Tensor:
    """(groups, size) of length one. Label -1 is no group."""
    sums = torch.zeros(int(labels.max(initial=-1)) + 2, vectors.shape[1])
    for part, own in zip(vectors.split(20_000), torch.from_numpy(labels + 1).split(20_000)):
        sums.index_add_(0, own, part.float())
    return torch.nn.functional.normalize(sums[1:])


def _assign(vectors: Tensor, middles: Tensor, least: float) -> Labels:
    best = [(part.float() @ middles.T).max(1) for part in vectors.split(20_000)]
    return torch.cat([torch.where(found.values >= least, found.indices, -1) for found in best]).numpy()


def _large(labels: Labels, fewest: float) -> Labels:
    """Renumbers the groups of at least `fewest` mentions, the largest first, and drops the rest."""
    sizes = np.bincount(labels[labels >= 0])
    order = [group for group in np.argsort(-sizes, kind="stable") if sizes[group] >= fewest]
    numbers = np.full(len(sizes) + 1, -1)
    numbers[order] = np.arange(len(order))
    return numbers[labels]


def group(vectors: Tensor, values: Sequence[str], turns: Sequence[Hashable]) -> Labels:
    """Each mention's slot, or -1. `values` are the mentions' terms, and `turns` tell which were said together."""
    sample = np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]
    seeds = _large(average_linkage(vectors[sample].float(), _TOGETHER), 2)
    if seeds.max(initial=-1) < 0:
        return np.full(len(vectors), -1)
    labels = _assign(vectors, centres(vectors[sample], seeds), _MEMBER)
    labels = _merge_by_values(_large(labels, 2), vectors, values, turns)
    return _large(labels, max(2 + (len(vectors) > 100), min(_SMALLEST * len(vectors), 200)))


def _merge_by_values(labels: Labels, vectors: Tensor, values: Sequence[str], turns: Sequence[Hashable]) -> Labels:
    """Joins like groups that draw on the same values, unless they are often said together, as from and to are."""
    middles = centres(vectors, labels)
    counts: list[Counter[str]] = [Counter() for _ in middles]
    in_turn: dict[Hashable, set[int]] = {}
    for label, value, turn in zip(labels.tolist(), values, turns):
        if label >= 0:
            counts[label][value] += 1
            in_turn.setdefault(turn, set()).add(label)
    together = np.zeros((len(middles), len(middles)))
    for (a, b), count in Counter(pair for found in in_turn.values() for pair in combinations(found, 2)).items():
        together[a, b] = together[b, a] = together[a, b] + count
    into, similarity = np.append(np.arange(len(middles)), -1), (middles @ middles.T).numpy()
    for small in reversed(range(len(middles))):  # groups are numbered from the largest
        size = counts[small].total()
        for large in np.argsort(-similarity[small, :small]):
            if similarity[small, large] < _ALIKE:
                break
            shared = sum(count for value, count in counts[small].items() if value in counts[large])
            # Good and Turing's chance that a new mention of the large group itself has a value that it already has
            expected = 1 - sum(count == 1 for count in counts[large].values()) / (counts[large].total() + 1)
            if shared >= max(1, _SHARED * expected * size) and together[small, large] <= 0.05 * size:
                into[into == small] = large
                counts[large] += counts[small]
                together[large] = together[:, large] = together[large] + together[small]
                break
    return into[labels]
