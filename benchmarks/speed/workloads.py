"""Each feature as a Python call, as a command, and as its peer would do it."""

import json
import random
import tempfile
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas
import yaml
from dateutil import parser as dateutil

import dialotope
from dialotope import Dialogue, Ontology
from dialotope.datasets_scripts.dialogue import turn_pairs
from dialotope.modeling.words import split_words
from dialotope.ontology.export import exported

from . import peers
from .sisal import sisal
from .timing import spent, spent_on_all

_TRAINING = {"epochs": 1, "validation_examples": 50, "calibrate": False}
_EXAMPLES = {"tagger": 2000, "tracker": 400}  # at most
_GRADIENT_STEPS = 6 * 50  # an update's tokens and five updates' coefficients, at Captum's default of 50 steps
_NOW = datetime(2027, 1, 4)


class Logs:
    """Labelled dialogues, in each form that a feature or its peer takes. Its files lie in `folder`."""

    def __init__(self, dialogues: Sequence[Dialogue], folder: Path) -> None:
        self.dialogues, self.folder = dialogues, folder
        self.file = self._lines("logs.jsonl", [{"id": d.id, "turns": d.to_json()["turns"]} for d in dialogues])
        self.user_texts = [turn.text for dialogue in dialogues for _, turn in dialogue.user_turns()]
        self.openings = [dialogue.user_turns()[0][1].text for dialogue in dialogues]
        self.pairs = [" ".join(pair) for dialogue in dialogues for pair in turn_pairs(dialogue)]
        self.states = [[turn.state for _, turn in dialogue.user_turns()] for dialogue in dialogues]
        self.terms = [list(state.values()) for own in self.states for state in own]

    def _lines(self, name: str, records: list[dict[str, Any]]) -> Path:
        (self.folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return self.folder / name

    def out(self) -> str:
        return tempfile.mkdtemp(dir=self.folder)

    @cached_property
    def predictions(self) -> Path:
        """The gold labels, as `tag` and `track` would print them."""
        lines = []
        for dialogue in self.dialogues:
            for index, turn in dialogue.user_turns():
                terms = [{"text": value} for value in turn.state.values()]
                lines.append({"dialogue": dialogue.id, "turn": index, "terms": terms, "state": turn.state})
        return self._lines("predictions.jsonl", lines)

    @cached_property
    def ontology(self) -> Path:
        dialotope.extract(self.file, folder := self.out(), topology=False)
        return Path(folder, "ontology.json")

    @cached_property
    def intents(self) -> Path:
        """That ontology without its slots."""
        intents = [intent | {"slots": []} for intent in json.loads(self.ontology.read_bytes())["intents"]]
        return self._lines("intents.json", [{"slots": [], "intents": intents or [{"name": "book"}]}])

    @cached_property
    def spellings(self) -> list[tuple[str, str]]:
        """A date or a time for each user turn, with its kind."""
        rng = random.Random(0)
        forms = [("%B %d", "date"), ("%d %b %Y", "date"), ("%A", "date"), ("%H:%M", "time"), ("%I.%M %p", "time")]
        found = []
        for _ in self.user_texts:
            moment = datetime.fromtimestamp(_NOW.timestamp() + rng.randrange(10**8))
            form, kind = rng.choice(forms)
            found.append((moment.strftime(form), kind))
        return found


class Workload(NamedTuple):
    call: Callable[[Logs], Callable[[], object]]  # gives the call to time, with its arguments ready
    command: Callable[[Logs], list[object]] | None
    peer: Callable[[Logs], float]  # its seconds, without the loading of its models


def _distinct(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _tagging(texts: Sequence[str]) -> float:
    return spent_on_all(peers.token_classification(), _distinct(texts), 320)


def _tag_and_cluster(logs: Logs) -> float:
    """The peer's terms are the gold ones, as if its tagger made no mistake."""
    cluster, terms = peers.clustering(), _distinct([term for own in logs.terms for term in own])
    return _tagging(logs.user_texts) + spent(partial(cluster, terms)) + spent(partial(cluster, logs.openings))


def _embedding(texts: Sequence[str]) -> float:
    return spent_on_all(peers.sentence_vectors(), _distinct(texts), 320)


def _dump_as_yaml(logs: Logs) -> float:
    return spent(lambda: yaml.dump(json.loads(logs.ontology.read_bytes()), Dumper=yaml.CSafeDumper))


def _parse_all(spellings: list[tuple[str, str]]) -> list[object]:
    return [dialotope.parse_value(text, kind, _NOW) for text, kind in spellings]


def _dateutil(logs: Logs) -> float:
    texts = [text.replace(".", ":") for text, _ in logs.spellings]
    return spent(lambda: [dateutil.parse(text, default=_NOW) for text in texts])


def _topology_and_sisal(logs: Logs) -> float:
    words = _distinct([word.lower() for text in logs.user_texts for word in split_words(text)[0]])
    points = dialotope.ConvexPolytope().fit(logs.pairs).points(logs.pairs)
    topology = peers.plain_topology(dialotope.WordTopology(), batch_search=True)
    return spent_on_all(topology, words, 256) + spent(partial(sisal, points))


def _training(kind: str, examples_of: Callable[[Logs], list[str]]) -> Workload:
    settings = _TRAINING | {"examples_per_epoch": _EXAMPLES[kind]} | ({"heads": "trippy"} if kind == "tracker" else {})

    def peer(logs: Logs) -> float:
        return spent_on_all(peers.plain_training(), examples_of(logs)[: _EXAMPLES[kind]], _EXAMPLES[kind] // 6)

    def call(logs: Logs) -> Callable[[], object]:
        return partial(dialotope.train, kind, logs.file, logs.out(), logs.file, mask=False, **settings)

    return Workload(call, None, peer)


def _histories(logs: Logs) -> list[str]:
    return [" ".join(turn.text for turn in d.turns[: index + 1]) for d in logs.dialogues for index, _ in d.user_turns()]


def _metric(name: str, what: str, labels_of: Callable[[Logs], list[Any]]) -> Workload:
    def call(logs: Logs) -> Callable[[], object]:
        return partial(dialotope.metric(name).compute, predictions=labels_of(logs), references=labels_of(logs))

    def peer(logs: Logs) -> float:
        texts = [json.dumps(state, sort_keys=True) for own in logs.states for state in own]
        return spent(partial(peers.ExactMatch(keep_in_memory=True).compute, predictions=texts, references=texts))

    return Workload(call, lambda logs: ["evaluate", what, logs.file, "--predictions", logs.predictions], peer)


def _labelling(ontology_of: Callable[[Logs], Path], peer: Callable[[Logs], float]) -> Workload:
    return Workload(
        call=lambda logs: partial(list, dialotope.label(logs.file, ontology_of(logs))),
        command=lambda logs: ["label", logs.file, "--ontology", ontology_of(logs)],
        peer=peer,
    )


BUILDING = {
    "inspect": Workload(
        call=lambda logs: partial(dialotope.inspect, logs.file),
        command=lambda logs: ["inspect", logs.file],
        peer=lambda logs: spent(partial(pandas.read_json, logs.file, lines=True)),
    ),
    "mask": Workload(
        call=lambda logs: partial(list, dialotope.mask(logs.file)),
        command=lambda logs: ["mask", logs.file],
        peer=lambda logs: _tagging([turn.text for dialogue in logs.dialogues for turn in dialogue.turns]),
    ),
    "extract": Workload(
        call=lambda logs: partial(dialotope.extract, logs.file, logs.out()),
        command=lambda logs: ["extract", logs.file, "-o", logs.out()],
        peer=_tag_and_cluster,
    ),
    "label": _labelling(
        lambda logs: logs.ontology, lambda logs: _tagging(logs.user_texts) + _embedding(_histories(logs))
    ),
    "intents": _labelling(lambda logs: logs.intents, lambda logs: _embedding(logs.openings)),
    "export": Workload(
        call=lambda logs: partial(exported, Ontology.load(logs.ontology), "rasa"),
        command=lambda logs: ["export", logs.ontology, "--to", "rasa"],
        peer=_dump_as_yaml,
    ),
    "parse_value": Workload(call=lambda logs: partial(_parse_all, logs.spellings), command=None, peer=_dateutil),
}
RESEARCH = {
    "features": Workload(
        call=lambda logs: partial(dialotope.build_features, logs.file, logs.out(), ["tda", "cpm"], mask=False),
        command=lambda logs: ["features", logs.file, "-o", logs.out(), "--configs", "tda", "cpm", "--no-mask"],
        peer=_topology_and_sisal,
    ),
    "train tagger": _training("tagger", lambda logs: logs.user_texts),
    "train tracker": _training("tracker", _histories),
    "term_match": _metric("term_match", "terms", lambda logs: logs.terms),
    "joint_goal_accuracy": _metric("joint_goal_accuracy", "states", lambda logs: logs.states),
    "explain": Workload(
        call=lambda logs: partial(dialotope.explain.explain, logs.file, logs.out(), "multiwoz", most=1, mask=False),
        command=None,
        peer=lambda _: spent_on_all(peers.gradient_steps(), list(range(_GRADIENT_STEPS)), 16),
    ),
}
