"""Clusters requests into intents, with no count given.

Requests are cut into many small groups, which then merge while they are near. Small groups merge more readily, and so
do groups that the system answers alike, since two wordings of one request get the same reply.
"""

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster
from torch import Tensor
from torch.nn import functional

from .evidence import Floats, Labels
from .grouping import sums, tree

_NEIGHBOURS = 4  # each request is averaged with these before the first cut, which evens out its wording
_FINENESS = 6  # the first groups number this many times the root of the number of requests
_APART = 0.215  # the least distance between intents of the usual size
_SIZE_POWER = 0.75
# The usual size is held between these, or at twice the root of the log's size where that is outside them. Without the
# upper one, a log's main intent would swallow the others.
_USUAL_SIZE = (20, 100)
_SAME_REPLY = 0.8  # the similarity of replies above which they draw groups together
_REPLY_WEIGHT = 3.0
_ONE_SCRIPT, _GENTLY = 0.9, 0.7  # the similarity of replies as said, and the most that the factor then is
_REPLY_NOISE = 0.05  # a group's replies must differ from the average by more than this, squared, to count in full


def _renumbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]


def _settled(vectors: Tensor, labels: Labels, rounds: int) -> Labels:
    """Rounds of k-means."""
    for _ in range(rounds):
        centres = functional.normalize(sums(vectors, labels))
        labels = _renumbered((vectors @ centres.T).argmax(1).numpy())
    return labels


def _first_groups(vectors: Tensor) -> Labels:
    if len(vectors) < 50:
        return np.arange(len(vectors))
    neighbours = (vectors @ vectors.T).topk(_NEIGHBOURS + 1).indices
    smoothed = functional.normalize(vectors[neighbours].sum(1))
    count = min(len(vectors) // 3, round(_FINENESS * len(vectors) ** 0.5))
    labels = fcluster(tree(smoothed, "ward"), count, "maxclust").astype(np.int64) - 1
    return _settled(vectors, labels, rounds=2)


def _cosines(products: Floats) -> Floats:
    lengths = np.sqrt(np.diag(products).clip(min=1e-9))
    return products / np.outer(lengths, lengths)


def _by_replies(replies: Floats, as_said: Floats, squares: Floats, sizes: Floats) -> Floats:
    """A factor on each distance: under 1 for like replies, over 1 for unlike ones, and 1 where they tell nothing.

    `replies` are less the corpus's mean. In a log with one purpose that leaves only slight differences, so replies that
    are much the same `as_said` draw groups together too, but gently: a shop asks everyone for their order number.
    """
    strength = (np.diag(replies) - squares).clip(min=0) / sizes**2  # what a group's different replies have in common
    telling = np.sqrt(strength / (strength + _REPLY_NOISE))
    factors = 1 + _REPLY_WEIGHT * np.outer(telling, telling) * (_SAME_REPLY - _cosines(replies).clip(min=0))
    return np.where(_cosines(as_said) > _ONE_SCRIPT, factors.clip(max=_GENTLY), factors)


def _by_sizes(sizes: Floats) -> Floats:
    """A factor on each distance, under 1 for groups that are smaller than that of the median request."""
    order = np.sort(sizes)
    median = order[np.searchsorted(order.cumsum(), order.sum() / 2)]
    root = sizes.sum() ** 0.5
    usual = np.clip(median, min(_USUAL_SIZE[0], 2 * root), max(_USUAL_SIZE[1], 2 * root))
    harmonic_means = 2 / np.add.outer(1 / sizes, 1 / sizes)
    return (harmonic_means / usual).clip(max=1) ** _SIZE_POWER


def group_requests(requests: Tensor, replies: Tensor) -> Labels:
    """Each request's group. Both arguments have rows of length one, or of zeros where there is no reply."""
    answered = replies.any(1, keepdim=True)
    as_said, replies = replies, (replies - replies.sum(0) / answered.sum().clamp(min=1)) * answered
    labels = _first_groups(requests)
    totals = [sums(vectors, labels).double().numpy() for vectors in (requests, replies, as_said)]
    products = np.stack([total @ total.T for total in totals])  # (3, groups, groups)
    lengths = replies.square().sum(1).numpy()
    while labels.max() > 0:
        sizes, squares = np.bincount(labels).astype(float), np.bincount(labels, lengths).astype(float)
        factors = _by_replies(products[1], products[2], squares, sizes) * _by_sizes(sizes)
        distances = (1 - _cosines(products[0])) * factors
        np.fill_diagonal(distances, np.inf)
        kept, gone = sorted(np.unravel_index(distances.argmin(), distances.shape))
        if distances[kept, gone] > _APART:
            break
        products[:, kept] += products[:, gone]
        products[:, :, kept] += products[:, :, gone]
        products = np.delete(np.delete(products, gone, 1), gone, 2)
        labels = _renumbered(np.where(labels == gone, kept, labels))
    return _settled(requests + 0.5 * replies, labels, rounds=3)


def representatives(vectors: Tensor, middle: Tensor, count: int) -> list[int]:
    """Rows whose mean stays near `middle`, the most typical first (herding; Welling 2009)."""
    chosen: list[int] = []
    total = torch.zeros_like(middle)
    for number in range(1, min(count, len(vectors)) + 1):
        gaps = (total + vectors - number * middle).norm(dim=1)
        gaps[chosen] = torch.inf
        chosen.append(int(gaps.argmin()))
        total += vectors[chosen[-1]]
    return chosen
