"""The first paper's data, its transfers from one part of it to another, and its matching of terms."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialotope import Dialogue, read
from dialotope.datasets_scripts.labels import Labelled, domains, labelled_turns
from dialotope.metrics.term_match.term_scores import NON_CONTENT, term_key
from dialotope.modeling.processing_tagger import text_row
from dialotope.modeling.spans import tagged_spans
from dialotope.modeling.words import split_words
from dialotope.training.tagger.calibration import set_scores
from recipes.corpora import corpus, data_folder

MULTIWOZ = "multiwoz-2.1"
ANNOTATED = "multiwoz-2.1-acts"  # dev and test with their acts and spans, which our copy of train lacks
DOMAINS = ("taxi", "restaurant", "hotel", "attraction", "train")

# Slots that users only ask for. A release names them in its acts, which a copy with states alone lacks.
_CONTACT = ("address", "postcode", "phone")
_REQUESTED = {
    "attraction": (*_CONTACT, "entrance_fee"),
    "hotel": _CONTACT,
    "restaurant": _CONTACT,
    "taxi": ("car_type", "phone"),
    "train": ("price", "duration", "train_id"),
}
# The paper lets a term have non-content words, and does not list them.
_FUNCTION_WORDS = NON_CONTENT | frozenset(
    """i me my we our us you your he his she her it its they their them this that these those there here some any
    is am are was were be been do does did have has had will would can could should s d m ll re ve t
    but if as so than then too very just also not no about after before around into out up over""".split()
)


@cache
def paper_key(term: str) -> str:
    """A term's identity as the paper has it: "an expensive" is "expensive", but "Pizza Hut" is no longer name."""
    words = [word.lower() for word in split_words(term)[0]]
    content = [word for word in words if word not in _FUNCTION_WORDS]
    return term_key(" ".join(content)) or term_key(term)


@dataclass(frozen=True)
class Part:
    """Some of a corpus. With `only` or `without`, it is of the dialogues that keep to one domain."""

    corpus: str
    split: str | None = None
    only: str | None = None
    without: str | None = None
    sample: int | None = None  # of its dialogues

    def dialogues(self) -> list[Dialogue]:
        if self.corpus == ANNOTATED:
            return list(read([data_folder() / f"{ANNOTATED}-{split}.json.zip" for split in ("val", "test")]))
        chosen = corpus(self.corpus, self.split)
        if self.only:
            chosen = [dialogue for dialogue in chosen if domains(dialogue) == {self.only}]
        if self.without:
            single = (dialogue for dialogue in chosen if len(domains(dialogue)) == 1)
            chosen = [dialogue for dialogue in single if self.without not in domains(dialogue)]
        if self.sample:
            chosen = random.Random(0).sample(chosen, self.sample)
        return list(map(_with_requested_slots, chosen)) if self.corpus == MULTIWOZ else chosen


def _with_requested_slots(dialogue: Dialogue) -> Dialogue:
    acts = [(f"{domain}-{slot}", "") for domain in sorted(domains(dialogue)) for slot in _REQUESTED.get(domain, ())]
    first, *others = dialogue.turns
    return replace(dialogue, turns=[replace(first, acts=first.acts + acts), *others])


@dataclass(frozen=True)
class Transfer:
    """What a tagger is trained on, and its test sets by name, of which the first matters most."""

    train: Part
    dev: Part
    tests: dict[str, Part]


_WHOLE = {"sgd": Part("sgd"), "multiwoz": Part(MULTIWOZ)}
TRANSFERS = {
    "multiwoz": Transfer(
        Part(MULTIWOZ, "train"), Part(MULTIWOZ, "dev"), _WHOLE | {"multiwoz test": Part(MULTIWOZ, "test")}
    ),
    "sgd": Transfer(Part("sgd", "train"), Part("sgd", "dev"), dict(reversed(_WHOLE.items()))),
    **{
        f"without-{domain}": Transfer(
            train=Part(MULTIWOZ, "train", without=domain),
            dev=Part(MULTIWOZ, "dev", without=domain),
            tests={domain: Part(MULTIWOZ, only=domain)},
        )
        for domain in DOMAINS
    },
    # For short probes, which may guide choices, and so keep off most of SGD.
    "probe": Transfer(
        Part(MULTIWOZ, "train"), Part(MULTIWOZ, "dev", sample=100), {"sgd sample": Part("sgd", "dev", sample=400)}
    ),
}


class Gold:
    """Distinct user turns and their terms."""

    def __init__(self, turns: Iterable[Labelled]) -> None:
        by_text = {turn.text: turn for turn in turns if turn.text.strip()}
        self.turns = list(by_text.values())
        self.terms = {turn.text[start:end].lower() for turn in self.turns for start, end, _ in turn.spans}
        self.keys = set(map(paper_key, self.terms)) - {""}

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [text_row(turn.text, turn.spans) for turn in self.turns]

    @cached_property
    def words(self) -> list[str]:
        """Those of all the turns, end to end, in lower case."""
        return [word.lower() for row in self.rows for word in row["words"]]

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """O, B or I for each of `words`."""
        return np.fromiter(chain.from_iterable(row["labels"] for row in self.rows), np.int64)

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        """Each turn's first place in `words`, and then their number."""
        return np.cumsum([0, *(len(row["words"]) for row in self.rows)])

    def shuffled(self, seed: int) -> list[Labelled]:
        return random.Random(seed).sample(self.turns, len(self.turns))

    def tagged_terms(self, probabilities: NDArray[np.float32]) -> set[str]:
        """The terms of each word's likeliest tag, from (words, 3) probabilities of O, B and I."""
        opens_turn = np.isin(np.arange(len(self.words)), self.bounds)
        unscored = np.ones(len(self.words) + 1, np.float32)
        firsts, lasts, _ = tagged_spans(probabilities.argmax(-1), opens_turn, unscored[:-1], unscored)
        return {" ".join(self.words[first : last + 1]) for first, last in zip(firsts.tolist(), lasts.tolist())}

    @cached_property
    def in_terms(self) -> dict[str, float]:
        """For each lower-case word, the share of its occurrences that lie in a term."""
        inside = Counter(compress(self.words, self.labels))
        return {word: inside[word] / count for word, count in self.counts.items()}

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.words)

    @cached_property
    def keys_by_domain(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for turn in self.turns:
            for start, end, slot in turn.spans:
                if slot:
                    domain = slot.split("-")[0].split("_")[0]
                    keys[domain].add(paper_key(turn.text[start:end].lower()))
        return dict(sorted(keys.items()))


@cache
def gold(part: Part, count_names: bool = True) -> Gold:
    """The paper counts the names of domains and slots as terms. Our own tagger does not."""
    return Gold(labelled_turns(part.dialogues(), count_names))


def score_terms(found: set[str], test: Gold, train: Gold) -> dict[str, Any]:
    """Every figure that the paper gives for the terms that a tagger found in a test set."""
    keys = set(map(paper_key, found)) - {""}
    right = keys & test.keys
    with_new_word = {
        paper_key(term) for term in test.terms if any(word not in train.counts for word in split_words(term)[0])
    }
    strict = set_scores(set(map(term_key, found)) - {""}, set(map(term_key, test.terms)) - {""})
    return {
        **set_scores(keys, test.keys)._asdict(),
        "f1 by term_match": strict.f1,
        "tagged": len(keys),
        "gold terms": len(test.keys),
        "right terms unseen in training": len(right - train.keys) / max(len(right), 1),
        "recall of terms with a new word": set_scores(keys, with_new_word).recall,
        "recall of terms of known words": set_scores(keys, test.keys - with_new_word).recall,
        "recall by domain": {name: set_scores(keys, own).recall for name, own in test.keys_by_domain.items()},
    }
