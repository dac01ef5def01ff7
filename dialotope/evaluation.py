"""Scores a model, or the lines that `tag` or `track` printed, against a corpus's gold labels (its test split)."""

import os
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, TypeGuard

from .datasets_scripts.dialogue import Dialogue, InputError
from .datasets_scripts.features.store import open_features
from .datasets_scripts.labels import labelled_turns
from .datasets_scripts.readers.corpus import Corpus, Inputs, as_corpus
from .datasets_scripts.readers.options import ReadOptions
from .datasets_scripts.readers.records import json_lines
from .datasets_scripts.readers.sources import open_members
from .datasets_scripts.readers.splits import pick_split
from .datasets_scripts.readers.summary import reported
from .extraction import extract, label
from .metrics.joint_goal_accuracy.state_scores import joint_goal_accuracy
from .metrics.term_match.term_scores import term_match
from .modeling.schema import Ontology, SchemaSource
from .running import tag, track
from .runtime.devices import Device, on_its_device
from .runtime.loading import Model, check_model

Predictions = str | os.PathLike[str] | Iterable[dict[str, Any]]


def gold_corpus(gold: Inputs, split: str | None, options: ReadOptions | None) -> Corpus:
    """Logs, or the dialogues in a feature dataset."""
    source = gold[0] if isinstance(gold, list) and len(gold) == 1 else gold
    if isinstance(source, str | os.PathLike) and (store := open_features(source)):
        return Corpus(reported(pick_split(store.dialogues(), str(source), split or "test", or_whole=split is None)))
    return as_corpus(gold, split or "test", options, or_whole=split is None)


def _numbered_lines(predictions: Predictions) -> Iterator[tuple[int, Any]]:
    if not isinstance(predictions, str | os.PathLike):
        yield from enumerate(predictions, 1)
        return
    with open_members(Path(predictions)) as members:
        for member in members:
            yield from json_lines(member.lines("utf-8"), member.label)


def _name(predictions: Predictions) -> str:
    return str(predictions) if isinstance(predictions, str | os.PathLike) else "the predictions"


class _Predicted:
    """Predictions by dialogue and turn. Every gold turn must have one."""

    def __init__(self, predictions: Predictions, field: str, kind: type) -> None:
        self.name = _name(predictions)
        self.lines: dict[tuple[str, int], dict[str, Any]] = {}
        for number, line in _numbered_lines(predictions):
            where = f"{self.name}, line {number}"
            if not (isinstance(line, dict) and isinstance(line.get(field), kind) and isinstance(line.get("turn"), int)):
                raise InputError(f'{where}: expected "dialogue", "turn" and "{field}"')
            dialogue, turn = str(line.get("dialogue")), line["turn"]
            if (dialogue, turn) in self.lines:
                raise InputError(f"{where}: a second line for turn {turn} of dialogue {dialogue!r}")
            self.lines[dialogue, turn] = line

    def at(self, dialogue: Dialogue, turn: int) -> dict[str, Any]:
        line = self.lines.get((f"{dialogue.split}/{dialogue.id}", turn)) or self.lines.get((dialogue.id, turn))
        if line is None or line.get("text", dialogue.turns[turn].text) != dialogue.turns[turn].text:
            raise InputError(
                f"{self.name}: no line for turn {turn} of dialogue {dialogue.id!r}; is it from this input and split?"
            )
        return line


@on_its_device
def evaluate_terms(
    gold: Inputs,
    model: Model = None,
    predictions: Predictions | None = None,
    mode: str = "balanced",
    count_names: bool = False,
    split: str | None = None,
    options: ReadOptions | None = None,
    *,
    device: Device = None,
) -> dict[str, float]:
    """`term_match` over the labelled user turns. `count_names` is the paper's setting."""
    check_model(model)
    corpus = gold_corpus(gold, split, options)
    turns = list(labelled_turns(corpus, count_names))
    if not turns:
        raise InputError('the gold data has no user turn with "spans" or "state"')
    found = _Predicted(tag(corpus, model, mode) if predictions is None else predictions, "terms", list)
    labelled = {(turn.dialogue, turn.turn) for turn in turns}
    lines = [found.at(d, index) for d in corpus for index, _ in d.user_turns() if (d.id, index) in labelled]
    if not all(
        isinstance(term, dict) and isinstance(term.get("text"), str) for line in lines for term in line["terms"]
    ):
        raise InputError(f'{found.name}: each term must be an object with a "text"')
    guesses = [[term["text"] for term in line["terms"]] for line in lines]
    return term_match(guesses, [[turn.text[start:end] for start, end, _ in turn.spans] for turn in turns])


@on_its_device
def evaluate_states(
    gold: Inputs,
    model: Model = None,
    predictions: Predictions | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    schema: SchemaSource | None = None,
    *,
    device: Device = None,
) -> dict[str, Any]:
    """`joint_goal_accuracy` over the user turns that have a state. A `schema` alone takes the general tracker."""
    if model is None and predictions is None and schema is None:
        raise ValueError("name a schema (--schema), a tracker (--model) or its output (--predictions)")
    check_model(model)
    corpus = gold_corpus(gold, split, options)
    golds = [[turn.state for _, turn in dialogue.user_turns() if turn.state is not None] for dialogue in corpus]
    if not any(golds):
        raise InputError('the gold data has no user turn with a "state"')
    found = _Predicted(track(corpus, model, schema=schema) if predictions is None else predictions, "state", dict)
    guesses = [
        [found.at(d, index)["state"] for index, turn in d.user_turns() if turn.state is not None] for d in corpus
    ]
    return joint_goal_accuracy(guesses, golds)


@on_its_device
def evaluate_ontology(
    gold: Inputs,
    model: Model = None,
    predictions: SchemaSource | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    *,
    device: Device = None,
) -> dict[str, float]:
    """Slot F1 and value F1 of an ontology (or its file), by default the one that `extract` finds in the gold text."""
    check_model(model)
    ontology = None if predictions is None else Ontology.load(predictions)
    corpus = gold_corpus(gold, split, options)

    from .ontology.scoring import gold_slots, ontology_scores

    reference = gold_slots(corpus)
    ontology = ontology or extract(corpus, model=model, mask=False).ontology
    return ontology_scores(ontology.value_counts(), reference)


def _printed_intents(corpus: Corpus, predictions: Predictions) -> list[str | None]:
    """Each dialogue's intent, from what `label` printed."""
    name, intents = _name(predictions), {}
    for number, line in _numbered_lines(predictions):
        record = line.to_json() | {"intent": line.intent} if isinstance(line, Dialogue) else line
        has_fields = isinstance(record, dict) and record.keys() >= {"id", "intent"}
        if not has_fields or not isinstance(record["intent"], str | None):
            raise InputError(f'{name}, line {number}: expected "id" and "intent", as `label` prints them')
        if (key := (record.get("split"), str(record["id"]))) in intents:
            raise InputError(f"{name}, line {number}: a second line for dialogue {key[1]!r}")
        intents[key] = record["intent"]
    found = []
    for dialogue in corpus:
        keys = product((dialogue.split, None), (f"{dialogue.split}/{dialogue.id}", dialogue.id))
        known = [intents[key] for key in keys if key in intents]
        if dialogue.intent and not known:
            raise InputError(f"{name}: no line for dialogue {dialogue.id!r}; is it from this input and split?")
        found.append(known[0] if known else None)
    return found


def _is_ontology_file(predictions: Predictions) -> TypeGuard[str | os.PathLike[str]]:
    if not isinstance(predictions, str | os.PathLike):
        return False
    return Path(predictions).is_dir() or Path(predictions).suffix == ".json"


@on_its_device
def evaluate_intents(
    gold: Inputs,
    model: Model = None,
    predictions: Predictions | Ontology | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    *,
    device: Device = None,
) -> dict[str, float]:
    """One-to-one accuracy over the dialogues that have an intent, where one that gets none is wrong.

    `predictions` are what `label` gave, or an ontology (a .json file) to label by. By default that is the ontology
    which `extract` finds in the gold text.
    """
    check_model(model)
    corpus = gold_corpus(gold, split, options)
    if not any(dialogue.intent for dialogue in corpus):
        raise InputError('the gold data has no dialogue with an "intent"')

    from .ontology.scoring import intent_scores

    if predictions is None:
        found = extract(corpus, model=model).intents
    elif isinstance(predictions, Ontology) or _is_ontology_file(predictions):
        found = [dialogue.intent for dialogue in label(corpus, predictions, model)]
    else:
        found = _printed_intents(corpus, predictions)
    pairs = [(guess, dialogue.intent) for guess, dialogue in zip(found, corpus) if dialogue.intent]
    return intent_scores([guess for guess, _ in pairs], [truth for _, truth in pairs])
