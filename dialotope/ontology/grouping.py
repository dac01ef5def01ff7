"""Clusters mentions into slots, with no slot count given. Time and memory are linear in the number of mentions."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from torch import Tensor

from .mentions import Mention

Labels = NDArray[np.int64]
_SAMPLE = 3000
# More mentions bear out finer and tighter slots, so these two run from small logs to large ones.
_SIZES = (200, 3000)
_TOGETHER = (0.42, 0.54)  # the least mean similarity between two groups that join
_MEMBER = (0.58, 0.69)  # the least similarity of a mention to its slot's centre
_ALIKE = 0.55  # the least similarity of two centres that may merge for sharing values
_SHARED = 0.67  # and the least share of the overlap in values that two samples of one slot would have
_SMALLEST = 0.0015  # the least share of all mentions in a slot
_SURE = 0.65  # in large logs, the score that a value needs if it is said only once
_DIRECTION = re.compile(r"\b(?:(from|after)|to|until|till|before)\s+(?:the\s+)?$", re.IGNORECASE)


def direction(text: str, start: int) -> int:
    """-1 for a mention that follows a word such as from, 1 for one such as to, and otherwise 0."""
    found = _DIRECTION.search(text, max(0, start - 14), start)
    return 0 if not found else -1 if found[1] else 1


def average_linkage(vectors: Tensor, together: float) -> Labels:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    distances = squareform((1 - vectors @ vectors.T).clamp_(min=0).numpy(), checks=False)
    return fcluster(linkage(distances, "average"), 1 - together, "distance").astype(np.int64) - 1


def centres(vectors: Tensor, labels: Labels) -> Tensor:
    """(groups, size) of length one. Label -1 is no group."""
    sums = torch.zeros(int(labels.max(initial=-1)) + 2, vectors.shape[1])
    for part, own in zip(vectors.split(4096), torch.from_numpy(labels + 1).split(4096)):
        sums.index_add_(0, own, part.float())
    return torch.nn.functional.normalize(sums[1:])


def _assign(vectors: Tensor, middles: Tensor, least: float) -> Labels:
    best = [(part.float() @ middles.T).max(1) for part in vectors.split(4096)]
    return torch.cat([torch.where(found.values >= least, found.indices, -1) for found in best]).numpy()


def _large(labels: Labels, fewest: float) -> Labels:
    """Renumbers the groups of at least `fewest` mentions, the largest first, and drops the rest."""
    sizes = np.bincount(labels[labels >= 0])
    order = [group for group in np.argsort(-sizes, kind="stable") if sizes[group] >= fewest]
    numbers = np.full(len(sizes) + 1, -1)
    numbers[order] = np.arange(len(order))
    return numbers[labels]


def group(vectors: Tensor, mentions: Sequence[Mention], values: Sequence[str]) -> Labels:
    """Each mention's slot, or -1. `values` are the mentions' terms, with their spellings merged."""
    size, sample = len(vectors), np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]
    together, member = (float(np.interp(np.log1p(size), np.log(_SIZES), ends)) for ends in (_TOGETHER, _MEMBER))
    seeds = _large(average_linkage(vectors[sample].float(), together), 2)
    if seeds.max(initial=-1) < 0:
        return np.full(size, -1)
    directions = np.array([direction(mention.text, mention.start) for mention in mentions])
    labels = _split_by_direction(_assign(vectors, centres(vectors[sample], seeds), member), vectors, directions)
    labels = _merge_by_values(_large(labels, 2), vectors, values, [mention[:2] for mention in mentions], directions)
    if size >= _SIZES[1]:
        counts = Counter(values)
        labels[[counts[value] == 1 and mention.score < _SURE for value, mention in zip(values, mentions)]] = -1
    return _large(labels, max(2 + (size > 100), min(_SMALLEST * size, 200)))


def _split_by_direction(labels: Labels, vectors: Tensor, directions: Labels) -> Labels:
    """From Ely and to Ely are two slots, however alike they look. Mentions with neither word join the nearer."""
    for label in range(labels.max() + 1):
        own = np.flatnonzero(labels == label)
        ways = directions[own]
        if min((ways < 0).sum(), (ways > 0).sum()) >= max(2, 0.1 * len(own)):
            sides = np.where(ways == 0, -1, ways > 0)
            sides = np.where(ways == 0, _assign(vectors[own], centres(vectors[own], sides), -1), sides)
            labels[own[sides == 1]] = labels.max() + 1
    return labels


def _merge_by_values(
    labels: Labels, vectors: Tensor, values: Sequence[str], turns: Sequence[Hashable], directions: Labels
) -> Labels:
    """Joins like groups that draw on the same values, unless they are often said together or point opposite ways."""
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
    ways = np.bincount(labels + 1, directions)[1:] / np.bincount(labels + 1)[1:]
    into, similarity = np.append(np.arange(len(middles)), -1), (middles @ middles.T).numpy()
    for small in reversed(range(len(middles))):  # groups are numbered from the largest
        size = counts[small].total()
        for large in np.argsort(-similarity[small, :small]):
            if similarity[small, large] < _ALIKE:
                break
            if ways[small] * ways[large] < -0.04:
                continue
            shared = sum(count for value, count in counts[small].items() if value in counts[large])
            # Good and Turing's chance that a new mention of the large group itself has a value that it already has
            expected = 1 - sum(count == 1 for count in counts[large].values()) / (counts[large].total() + 1)
            if shared >= max(1, _SHARED * expected * size) and together[small, large] <= 0.05 * size:
                into[into == small] = large
                counts[large] += counts[small]
                together[large] = together[:, large] = together[large] + together[small]
                break
    return into[labels]
