"""The papers' features, each beside its peer in one run: python -m benchmarks.speed.targets topology polytope mlm."""

import random
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from scipy.stats import spearmanr

import dialotope
from dialotope.datasets_scripts.dialogue import turn_pairs
from dialotope.modeling.simplex import log_volume
from recipes.corpora import corpus

from ..record import record, run_parts
from . import peers
from .sisal import sisal
from .timing import CLOCK, spent, spent_on_all

_ROUNDS = 3  # each side runs in turn, so that all meet the same load
_CHECKED_WORDS = 60


def topology() -> dict[str, Any]:
    """Words a second. New words are made of two known ones' parts, and have four word pieces on average."""
    ours = dialotope.WordTopology()
    known = random.Random(0).sample(ours.vocabulary, 1536)
    new = [first[:4] + second[-4:] + "x" for first, second in zip(known, reversed(known))]
    sides = {
        "ours": (ours, len(known)),
        "batched embedding": (peers.plain_topology(ours, batch_search=False), 384),
        "batched search too": (peers.plain_topology(ours, batch_search=True), 384),
    }
    figures = {}
    for label, words in (("known words", known), ("new words", new)):
        rounds = [[spent_on_all(run, words, sample) for run, sample in sides.values()] for _ in range(_ROUNDS)]
        rates = dict(zip(sides, (len(words) / np.median(rounds, axis=0)).tolist()))
        ratios = {peer: rates["ours"] / rate for peer, rate in rates.items() if peer != "ours"}
        figures[label] = {"words a second": rates, "ratios": ratios}
    return figures


def polytope() -> dict[str, Any]:
    """MultiWOZ train and dev at R = 100. Our time includes tokenising and PCA; SISAL's does not."""
    texts = [" ".join(pair) for d in corpus("multiwoz-2.1") if d.split != "test" for pair in turn_pairs(d)]
    fitted = dialotope.ConvexPolytope(100)
    ours = spent(partial(fitted.fit, texts))
    points, simplices = fitted.points(texts), []
    theirs = spent(lambda: simplices.append(sisal(points)))
    return {
        "pairs": len(texts),
        "seconds": {"ours": ours, "SISAL": theirs},
        "ratio": theirs / ours,
        "log-volumes": {"ours": fitted.log_volume, "SISAL": log_volume(torch.from_numpy(simplices[0]))},
        "what CPM adds to a forward pass": _cpm_overhead(),
    }


@torch.inference_mode()
def _cpm_overhead() -> float:
    """The MultiWOZ tracker in float32, beside the same network with plain attention."""
    guided = dialotope.CpmBertForStateTracking.from_pretrained("multiwoz")
    settings = guided.config.to_dict() | {"cpm_attention": False, "cpm_coefficients": False}
    plain = dialotope.CpmBertForStateTracking(dialotope.CpmBertConfig.from_dict(settings)).eval()
    dialogues = corpus("multiwoz-2.1", "dev")[:3]
    rows = [row for dialogue in dialogues for row in guided.processor.examples(dialogue.to_json()["turns"])]
    batch = guided.processor(rows[:8])
    return statistics.median(spent(partial(guided, **batch)) / spent(partial(plain, **batch)) for _ in range(9)) - 1


def mlm() -> dict[str, Any]:
    """SGD dev. Exact scores take a CPU hours, so the peer is timed on a sample, and the scores checked on another."""
    texts = [turn.text for dialogue in corpus("sgd", "dev") for _, turn in dialogue.user_turns()]
    table: dict[str, float] = {}
    ours = spent(lambda: table.update(dialotope.MlmScorer()(texts)))

    exact_scorer = dialotope.MlmScorer(contexts=None)
    occurrences = exact_scorer.sample(texts)
    distinct = list(dict.fromkeys(occurrence for found in occurrences.values() for occurrence in found))
    theirs = spent_on_all(peers.masked_passes(), distinct, 256)

    sampled = [word for word, found in occurrences.items() if 10 < len(found) <= 40]  # rarer words are scored in full
    checked = random.Random(0).sample(sampled, _CHECKED_WORDS)
    pairs = [(table[word], exact_scorer.score(occurrences[word]).mean()) for word in checked]
    return {
        "seconds": {"ours": ours, "a pass for each occurrence": theirs},
        "ratio": theirs / ours,
        "checked words": len(checked),
        "rank correlation": spearmanr(pairs).statistic,
    }


def _record(part: Callable[[], dict[str, Any]]) -> None:
    record(f"speed-{part.__name__}", part(), clock=CLOCK, seed=0)


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    run_parts({part.__name__: partial(_record, part) for part in (topology, polytope, mlm)}, __doc__)
