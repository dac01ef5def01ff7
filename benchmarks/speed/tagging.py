"""Tagging beside the same encoder in 8 bits in other runtimes: python -m benchmarks.speed.tagging [--avx2].

All run on one core, in turns, and are timed in processor seconds. A peer only tokenises and encodes, at the best of
several batch sizes. `--avx2` stands for a processor without VNNI.
"""

import random
import statistics
from collections.abc import Callable

import dialotope
from dialotope.datasets_scripts.labels import Labelled, labelled_turns
from dialotope.metrics.term_match.term_scores import term_match
from dialotope.modeling.auto import TermExtractionPipeline
from recipes.corpora import corpus

from ..record import record
from .encoder_peers import PEERS, Peer, peer_names
from .timing import cpu_seconds, fastest

_SETS = {"SGD dev": ("sgd", "dev"), "STAR": ("star", None)}  # the tagger saw SGD train, and nothing of STAR
_BATCH_SIZES = (16, 32, 64)
_TRIED, _TIMED, _SCORED = 600, 3000, 6000  # distinct utterances; the first choose a batch size
_ROUNDS = 3
Work = Callable[[list[str]], object]


def _best_peers(tagger: TermExtractionPipeline, names: list[str], texts: list[str]) -> dict[str, Work]:
    def on_texts(peer: Peer) -> Work:
        return lambda part: peer(tagger.processor.tokenizer(part)["input_ids"])

    best = {}
    for name in names:
        options = [on_texts(PEERS[name](tagger.model.config.base_model, size)) for size in _BATCH_SIZES]
        best[name] = fastest(options, texts[:_TRIED])
    return best


def _speeds(tagger: TermExtractionPipeline, peers: dict[str, Work], texts: list[str]) -> dict[str, float]:
    """Utterances a second, as the median of the rounds."""
    works: dict[str, Work] = {"ours": tagger, **peers}
    rounds = [{name: len(texts) / cpu_seconds(work, texts) for name, work in works.items()} for _ in range(_ROUNDS)]
    rates = {name: statistics.median(own[name] for own in rounds) for name in works}
    ratio = rates["ours"] / max(rates[name] for name in peers)
    return {name: round(rate) for name, rate in rates.items()} | {"ratio": round(ratio, 2)}


def _f1(tagger: TermExtractionPipeline, turns: list[Labelled]) -> float:
    found = [[term["text"] for term in terms] for terms in tagger([turn.text for turn in turns])]
    gold = [[turn.text[start:end] for start, end, _ in turn.spans] for turn in turns]
    return round(term_match(found, gold)["f1"], 4)


def measure(names: list[str]) -> dict[str, dict[str, float]]:
    fast = dialotope.pipeline("term-extraction", device="cpu")
    exact = dialotope.pipeline("term-extraction", device="cpu", precision="float32", early_exit=False)
    figures = {}
    for label, source in _SETS.items():
        turns = list({turn.text: turn for turn in labelled_turns(corpus(*source))}.values())
        turns = random.Random(0).sample(turns, _SCORED)
        texts = [turn.text for turn in turns[:_TIMED]]
        figures[label] = _speeds(fast, _best_peers(fast, names, texts), texts)
        figures[label] |= {"f1": _f1(fast, turns), "f1 of all layers in float32": _f1(exact, turns)}
    return figures


if __name__ == "__main__":
    names, suffix = peer_names(__doc__)
    record(f"tagging{suffix}", measure(names), timed=_TIMED, scored=_SCORED, rounds=_ROUNDS, seed=0)
