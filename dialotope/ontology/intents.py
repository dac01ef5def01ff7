"""From the dialogues' requests to the intents: a sample is clustered and named, and then all are assigned."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..modeling.inference import chunks
from ..modeling.schema import Intent
from ..privacy.details import MASK
from .findings import Doubt, Request
from .intent_grouping import group_requests, representatives
from .intent_matching import IntentMatcher
from .intent_naming import Name, Wording, intent_names
from .mentions import Mention
from .requests import Opening, gist
from .sentences import SentenceEncoder
from .stand_ins import Values, general

_CLUSTERED = 4500  # requests
_MATCHED = 9000  # requests that the encoder reads; a model of their words assigns the others
_EXAMPLES = 20
_FEWEST = 2  # dialogues in an intent
_COHESION = 0.27  # a group whose requests are less alike than this is only what was left over
_ONE_NAME = 0.72  # the similarity from which two groups that earn the same name are one intent
_TWINS = 0.75  # and from which two intents may be one
_USUAL_SLOT = 0.1  # the share of an intent's dialogues that have a slot which goes with it
_OF_THE_MOST = 0.4  # and the least ratio of that share to the slot's highest in any intent


class Discovery(NamedTuple):
    intents: list[Intent]  # by falling count, with no slots yet
    requests: list[Request]  # one for each dialogue
    doubts: dict[str, Doubt]


def _sample(openings: Sequence[Opening | None], size: int) -> dict[int, Opening]:
    """A smaller sample is part of a larger one, so the encoder has read it already."""
    stated = [(at, opening) for at, opening in enumerate(openings) if opening]
    random.Random(0).shuffle(stated)
    return dict(sorted(stated[:size]))


def _stand_ins(sample: dict[int, Opening], mentions: Sequence[Mention], nouns: Sequence[str | None]) -> list[Values]:
    """For each request, its mentions that are values of a slot, from the last to the first."""
    found: dict[int, Values] = {at: [] for at in sample}
    for mention, noun in zip(reversed(mentions), reversed(nouns)):
        if noun is not None and mention.dialogue in sample and mention.turn == sample[mention.dialogue].turn:
            own = found[mention.dialogue]
            if mention.end <= (own[-1][0].start if own else len(sample[mention.dialogue].text)):
                own.append((mention, noun))
    return list(found.values())


def _for_naming(requests: list[str], values: list[Values]) -> list[str]:
    """A value names an intent only if most of its requests have that very value."""
    counts = Counter(mention.value.lower() for own in values for mention, _ in own)
    kept = {value for value, count in counts.items() if count > max(2, len(requests) / 2)}
    return [general(request, own, kept) for request, own in zip(requests, values)]


def _examples(texts: list[str], vectors: Tensor) -> list[str]:
    """Distinct requests that stand for all. Short ones with nothing masked serve a reader and a bot best."""
    rows = list({" ".join(text.lower().split()): row for row, text in enumerate(texts)}.values())
    clean = [row for row in rows if MASK not in texts[row] and len(texts[row]) <= 200]
    rows = clean if len(clean) >= max(_EXAMPLES, len(rows) / 3) else rows
    return [texts[rows[row]] for row in representatives(vectors[rows], vectors.mean(0), _EXAMPLES)]


def _named_groups(
    groups: list[list[int]], wordings: list[Wording], vectors: Tensor, encoder: SentenceEncoder
) -> dict[Name, list[int]]:
    """Larger groups choose first. One whose name is taken joins its owner if they are near, or takes its next best."""
    centres = functional.normalize(torch.stack([vectors[rows].mean(0) for rows in groups]))
    choices = intent_names(wordings, centres, encoder)
    named: dict[Name, list[int]] = {}
    owners: dict[tuple[str, str], tuple[Name, Tensor]] = {}
    for rows, centre, names in zip(groups, centres, choices):
        for name in names:
            owner, owner_centre = owners.setdefault(name.sense, (name, centre))
            if owner is name or centre @ owner_centre >= _ONE_NAME:
                named.setdefault(owner, []).extend(rows)
                break
    return named


def _cohesion(vectors: Tensor) -> float:
    """The mean similarity of two different rows."""
    return float(vectors.sum(0).square().sum() - len(vectors)) / (len(vectors) * (len(vectors) - 1))


def _draft(sample: dict[int, Opening], values: list[Values], encoder: SentenceEncoder) -> list[Intent]:
    texts = [opening.text for opening in sample.values()]
    gists = [gist(text) for text in texts]
    whole, without_values = encoder(gists + list(map(general, texts, values))).chunk(2)
    answers = [opening.replies for opening in sample.values()]
    replies = encoder(answers) * torch.tensor(list(map(bool, answers)))[:, None]
    requests = functional.normalize(whole + without_values)
    labels = group_requests(requests, replies)
    groups = [np.flatnonzero(labels == label).tolist() for label, size in Counter(labels.tolist()).most_common()]
    groups = [rows for rows in groups if len(rows) >= _FEWEST and _cohesion(requests[rows]) >= _COHESION]
    wordings = []
    for rows in groups:
        general_requests = _for_naming([texts[row] for row in rows], [values[row] for row in rows])
        wordings.append(Wording(general_requests, [answers[row] for row in rows]))
    named = _named_groups(groups, wordings, requests, encoder) if groups else {}
    return [
        Intent(name.identifier, examples=_examples([texts[r] for r in rows], whole[rows]), description=name.description)
        for name, rows in named.items()
    ]


def _assigned(openings: Sequence[Opening | None], matcher: IntentMatcher) -> list[Request]:
    """In long logs the matcher reads a sample, and teaches a linear model of words that is many times faster."""
    sample = _sample(openings, _MATCHED)
    found = dict(zip(sample, matcher(list(sample.values()))))
    rest = {at: opening for at, opening in enumerate(openings) if opening and at not in found}
    if rest:
        taught = [request.intent or "" for request in found.values()]
        names = _imitated([opening.text for opening in sample.values()], taught, [o.text for o in rest.values()])
        fits = {name: fmean(own.fit for own in found.values() if (own.intent or "") == name) for name in set(names)}
        for (at, opening), name in zip(rest.items(), names):
            found[at] = Request(opening.turn, name or None, fits[name])
    return [found.get(at, Request(None, None, 0.0)) for at in range(len(openings))]


def _imitated(texts: list[str], names: list[str], others: list[str]) -> list[str]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_pipeline

    if len(set(names)) == 1:
        return names[:1] * len(others)
    counter = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True, max_features=50_000)
    model = make_pipeline(counter, SGDClassifier(alpha=1e-5, max_iter=8, tol=None, random_state=0)).fit(texts, names)
    return [name for part in chunks(others, _MATCHED) for name in model.predict(part).tolist()]


def _doubts(intents: list[Intent], matcher: IntentMatcher) -> dict[str, Doubt]:
    examples = dict(zip(matcher.names, matcher.examples))
    means = torch.stack([examples[intent.name].mean(0) for intent in intents])
    centres = functional.normalize(means)
    nearest = (centres @ centres.T).fill_diagonal_(0).max(1)
    doubts = {}
    for intent, mean, likeness, other in zip(intents, means, nearest.values.tolist(), nearest.indices.tolist()):
        tightness = float(mean.norm())
        if likeness >= _TWINS and intent.count <= intents[other].count:
            doubts[intent.name] = Doubt(likeness, "Its requests are much like another intent's.", intents[other].name)
        elif tightness < 0.6:
            doubts[intent.name] = Doubt(min(1.0, 1.15 - tightness), "Its requests have little in common.")
    return doubts


def discover_intents(
    openings: Sequence[Opening | None],
    mentions: Sequence[Mention],
    nouns: Sequence[str | None],
    encoder: SentenceEncoder,
) -> Discovery:
    """`openings` has an entry for each dialogue, with its text as masked as the mentions' is.

    `nouns` has the word that stands for each mention in a request, or None for one that is to stay.
    """
    sample = _sample(openings, _CLUSTERED)
    intents = _draft(sample, _stand_ins(sample, mentions, nouns), encoder) if len(sample) >= _FEWEST else []
    matcher = IntentMatcher(intents, encoder)
    requests = _assigned(openings, matcher)
    counts = Counter(request.intent for request in requests)
    for intent in intents:
        intent.count = counts[intent.name]
    intents = sorted((intent for intent in intents if intent.count), key=lambda intent: -intent.count)
    return Discovery(intents, requests, _doubts(intents, matcher) if intents else {})


def link_slots(discovery: Discovery, mentions: Sequence[Mention], mention_slots: Sequence[str]) -> None:
    """Lists under each intent the slots that go with it, the most usual first. Every slot goes with some intent."""
    pairs = {(mention.dialogue, slot) for mention, slot in zip(mentions, mention_slots) if slot}
    dialogues: dict[str, Counter[str]] = defaultdict(Counter)  # for a slot, by their intent
    for at, slot in sorted(pairs):
        if intent_name := discovery.requests[at].intent:
            dialogues[slot][intent_name] += 1
    sizes = {intent.name: intent.count for intent in discovery.intents}
    for slot, counts in sorted(dialogues.items(), key=lambda item: -item[1].total()):
        shares = {name: count / sizes[name] for name, count in counts.items() if count >= _FEWEST}
        least = max(_USUAL_SLOT, _OF_THE_MOST * max(shares.values(), default=0))
        homes = {counts.most_common(1)[0][0], *(name for name, share in shares.items() if share >= least)}
        for intent in discovery.intents:
            if intent.name in homes:
                intent.slots.append(slot)
    for intent in discovery.intents:
        intent.slots.sort(key=lambda slot: -dialogues[slot][intent.name])
