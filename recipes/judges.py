"""Trains grouping's judges, on mentions from corpora that neither their tagger nor their similarity saw."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dialotope.datasets_scripts.dialogue import Dialogue
from dialotope.datasets_scripts.labels import split_slot, turn_terms
from dialotope.metrics.term_match.term_scores import term_key
from dialotope.ontology.evidence import Facts, Groups, Labels, counted, member_evidence, numbered, pair_evidence
from dialotope.ontology.grouping import first_groups, merging
from dialotope.ontology.induction import usual_spellings
from dialotope.ontology.judges import Judge, Judges
from dialotope.ontology.mentions import Mention

_SIZES = (100, 300, 1000)  # mentions in the samples of a corpus
_DOMAINS = 3  # of a corpus, that are also taken alone
_DECAY = 3e-3
_UNLABELLED = 0.5  # the weight of a group that has no gold slot: most are junk, but a corpus may just omit some
Examples = tuple[Tensor, Tensor, Tensor]  # features, the probability to learn, and weights


class Lesson(NamedTuple):
    """A tagger's mentions, beside the truth."""

    vectors: Tensor
    facts: Facts
    slots: Labels  # of the gold span that each overlaps, from 1; 0 for none
    listed: np.ndarray  # (mentions, slots + 1): whether the mention's value is one of that gold slot's


def _truth(dialogues: Sequence[Dialogue], mentions: Sequence[Mention]) -> tuple[list[str], np.ndarray]:
    """The gold slot that each mention overlaps, or ""; and `Lesson.listed`."""
    gold = {(at, i): turn_terms(turn) for at, dialogue in enumerate(dialogues) for i, turn in dialogue.user_turns()}
    names = []
    for mention in mentions:
        overlapping = [span for span in gold[mention[:2]] if span.start < mention.end and mention.start < span.end]
        names.append(overlapping[0].slot if overlapping else "")
    values = {name: set[str]() for name in ["", *names]}
    for (at, index), spans in gold.items():
        for start, end, slot in spans:
            if slot in values:
                values[slot].add(term_key(dialogues[at].turns[index].text[start:end]))
    keys = [term_key(mention.value) for mention in mentions]
    return names, np.array([[key in own for own in values.values()] for key in keys])


def lessons(dialogues: Sequence[Dialogue], mentions: Sequence[Mention], vectors: Tensor) -> Iterator[Lesson]:
    """The whole corpus, samples of it, and some of its domains alone, since logs come in all these shapes."""
    names, listed = _truth(dialogues, mentions)
    slots = numbered(["", *names])[1:]
    rng, homes = random.Random(0), np.array([mention.dialogue for mention in mentions])
    topics = np.array([split_slot(name)[0] for name in names])
    domains = [domain for domain in sorted(set(topics) - {""}) if (topics == domain).sum() >= _SIZES[0]]

    def sample(among: Labels, size: int) -> list[int]:
        """Dialogues that hold about `size` of these mentions."""
        distinct = np.unique(among).tolist()
        return rng.sample(distinct, min(len(distinct), len(distinct) * size // len(among) + 1))

    chosen = [sample(homes, size) for size in _SIZES if size < len(homes)] + [sample(homes, len(homes))]
    for domain in rng.sample(domains, min(_DOMAINS, len(domains))):
        chosen += [sample(homes[topics == domain], size) for size in (_SIZES[0], _SIZES[-1])]
    for rows in (np.flatnonzero(np.isin(homes, kept)) for kept in chosen):
        own = [mentions[row] for row in rows.tolist()]
        spelt = usual_spellings(own)
        yield Lesson(vectors[rows], Facts(own, [spelt[mention.value] for mention in own]), slots[rows], listed[rows])


def _tallies(lesson: Lesson, labels: Labels) -> np.ndarray:
    """(groups, gold slots)."""
    return counted(labels, lesson.slots, (labels.max() + 1, lesson.listed.shape[1])).toarray()[:, 1:]


def _pairs(lesson: Lesson, labels: Labels, groups: Groups) -> Examples:
    """Two groups are one slot as far as their gold slots agree. Only near groups ever come into question."""
    tallies = torch.from_numpy(_tallies(lesson, labels)).float()
    shares, known = functional.normalize(tallies), (tallies.sum(1) / torch.from_numpy(groups.sizes)).float()
    evidence = pair_evidence(groups)
    near = evidence[..., 0].clone().fill_diagonal_(-1).topk(min(10, len(shares) - 1)).indices
    rows = torch.arange(len(shares))[:, None]
    weights = (known[rows] * known[near]).flatten()
    return evidence[rows, near].flatten(0, 1), (shares @ shares.T)[rows, near].flatten().clamp(max=1) ** 2, weights


def _members(lesson: Lesson, labels: Labels, groups: Groups) -> Examples:
    """A value belongs if its group's usual gold slot has it. Each group counts about the same, whatever its size."""
    evidence, entries = member_evidence(labels, groups, lesson.vectors, lesson.facts)
    tallies, first = _tallies(lesson, labels), np.unique(entries, return_index=True)[1]
    right = lesson.listed[first, tallies.argmax(1)[labels[first]] + 1]
    labelled = (tallies.sum(1) >= 0.3 * groups.sizes)[labels[first]]
    right &= labelled
    weights = np.where(labelled, 1, _UNLABELLED) / np.bincount(labels[first])[labels[first]] ** 0.7
    return evidence, torch.from_numpy(right).float(), torch.from_numpy(weights).float()


def _fitted(examples: Sequence[Examples]) -> Judge:
    features, targets = (torch.cat([own[part] for own in examples]) for part in (0, 1))
    weights = torch.cat([own[2] / own[2].sum().clamp_min(1).sqrt() for own in examples])
    torch.manual_seed(0)
    judge = Judge(features.shape[1])
    judge.bounds.copy_(torch.from_numpy(np.quantile(features.numpy(), [0.002, 0.998], 0)))
    judge.scaling.copy_(torch.stack([features.mean(0), features.std(0) + 1e-3]))
    optimizer, steps = torch.optim.Adam(judge.parameters(), weight_decay=_DECAY, fused=True), 600
    for step, rows in enumerate(torch.multinomial(weights, steps * 512, True).view(steps, -1)):
        optimizer.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(judge(features[rows]), targets[rows]).backward()
        optimizer.step()
    return judge.requires_grad_(False)


def train_judges(material: Sequence[Lesson]) -> Judges:
    """The judge of pairs learns from the first groups, and then again from those that its own merging leads to."""
    starts = [(lesson, first_groups(lesson.vectors, lesson.facts)) for lesson in material]
    pairs = [_pairs(lesson, *start) for lesson, start in starts]
    judge, members = _fitted(pairs), []
    for lesson, start in starts:
        rounds = list(merging(*start, judge, 0.4))
        later = [rounds[len(rounds) * part // 4 - 1] for part in (1, 2, 3, 4)]
        pairs += [_pairs(lesson, *stage) for stage in later if len(stage[1].sizes) > 1]
        members += [_members(lesson, *stage) for stage in later[2:]]
    return Judges(_fitted(pairs), _fitted(members))
