import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import write_jsonl
from sklearn.metrics import adjusted_rand_score

import dialotope
from dialotope import Dialogue, InputError, Ontology, Turn
from dialotope.evaluation import evaluate_intents
from dialotope.ontology import intents as intents_module
from dialotope.ontology.intent_grouping import group_requests
from dialotope.ontology.requests import opening
from dialotope.ontology.scoring import intent_scores

REQUESTS = {
    "cancel_order": ["I want to cancel my order", "please cancel the order I placed", "can I cancel my order?"],
    "track_parcel": ["can you track my parcel?", "I'd like to track a parcel", "please track the parcel for me"],
    "reset_password": ["I need to reset my password", "how do I reset the password?", "help me reset my password"],
    "book_table": ["I'd like to book a table", "can I book a table for dinner?", "please book us a table"],
}
REPLIES = ["One moment, please.", "Sure, let me look into that.", "I can help with that.", "Of course."]


def chat(*said, intent=None, name=""):
    return Dialogue(name, [Turn(("user", "system")[n % 2], text) for n, text in enumerate(said)], intent=intent)


@pytest.fixture(scope="module")
def desk():
    """Half of the chats open with a greeting, and the replies say nothing of the request."""
    rng, chats = random.Random(0), []
    for number in range(80):
        intent = rng.choice(list(REQUESTS))
        greeting = [rng.choice(["hi", "Good morning!", "Hello, I'm Dana"]), "How can I help?"] * (number % 2)
        request = rng.choice(["", "Hi. ", "Hello, "]) + rng.choice(REQUESTS[intent])
        chats.append(chat(*greeting, request, rng.choice(REPLIES), "thanks", intent=intent, name=f"d{number}"))
    return chats


@pytest.fixture(scope="module")
def found(desk):
    return dialotope.extract(desk)


def labels(dialogues, ontology):
    return [dialogue.intent for dialogue in dialotope.label(dialogues, ontology)]


def test_intents_are_found_named_and_counted(desk, found):
    assert found.intents == [dialogue.intent for dialogue in desk] == labels(desk, found.ontology)
    for intent in found.ontology.intents:
        assert intent.count == found.intents.count(intent.name)
        assert all(example.endswith(tuple(REQUESTS[intent.name])) for example in intent.examples)


def test_labels_follow_renaming_merging_and_deleting(desk, found):
    names = {"cancel_order": "orders", "track_parcel": "orders", "book_table": "tables"}
    edited = [replace(intent, name=names[intent.name]) for intent in found.ontology.intents if intent.name in names]
    assert labels(desk, Ontology(intents=edited)) == [names.get(dialogue.intent) for dialogue in desk]


def test_an_intent_needs_only_a_name_and_a_stranger_gets_none():
    asked = ["I want my money back, please refund me", "when do you open on Sundays?", "my dog ate a sock", "hello"]
    ontology = {
        "slots": [],
        "intents": ["request_refund", {"name": "hours", "description": "Asks when the shop opens"}],
    }
    assert labels([chat(text) for text in asked], ontology) == ["request_refund", "hours", None, None]


def test_long_logs_are_assigned_from_a_sample(desk, monkeypatch):
    monkeypatch.setattr(intents_module, "_CLUSTERED", 50)
    monkeypatch.setattr(intents_module, "_MATCHED", 60)
    assert dialotope.extract(desk).intents == [dialogue.intent for dialogue in desk]


@pytest.mark.parametrize(
    ("said", "turn"),
    [
        (["my parcel is late"], 0),
        (["Hi there!", "Hello", "Can you help me please?", "Sure", "my parcel is late"], 4),
        (["Good morning, my name is Dana Whitcombe", "Hello", "my parcel is late"], 2),
        (["Hi Sam!", "Hello", "hey team, hope you can help", "Sure", "my parcel is late"], 4),
        (["Hello Refunds please"], 0),
        (["I have a quick question", "Go on", "is it vegan?"], 2),
        (["hello", "Hi", "thanks, have a nice day"], None),
    ],
)
def test_the_request_comes_after_any_greeting(said, turn):
    request = opening(chat(*said).turns)
    assert (request and request.turn) == turn


@pytest.mark.parametrize("count", [1, 3, 25])
def test_any_number_of_planted_intents_is_found(count):
    rng = np.random.default_rng(count)
    truth = rng.integers(count, size=500)
    noisy = torch.from_numpy(rng.normal(size=(count, 384))[truth] + 0.8 * rng.normal(size=(500, 384))).float()
    grouped = group_requests(torch.nn.functional.normalize(noisy), torch.zeros(500, 384))
    assert adjusted_rand_score(truth, grouped) > 0.95


def test_accuracy_is_one_to_one_and_none_is_wrong():
    scores = intent_scores(["a", "a", "b", "c", None], ["x", "x", "x", "y", "z"])
    assert (scores["accuracy"], scores["purity"], scores["assigned"]) == (3 / 5, 4 / 5, 4 / 5)
    assert intent_scores([None], ["x"])["accuracy"] == 0


def test_label_always_prints_an_intent_and_evaluate_reads_it(cli, desk, found, tmp_path):
    dialogues = [*desk[:9], chat("hello", intent="greet", name="idle")]
    gold = write_jsonl(tmp_path / "gold.jsonl", [dialogue.to_json() for dialogue in dialogues])
    (tmp_path / "ontology.json").write_text(found.ontology.dumps())
    printed = cli("label", gold, "--ontology", tmp_path / "ontology.json")[1]
    assert json.loads(printed.splitlines()[-1])["intent"] is None
    (tmp_path / "labelled.jsonl").write_text(printed)
    for predictions in ("labelled.jsonl", "ontology.json"):
        assert (
            json.loads(cli("evaluate", "intents", gold, "--predictions", tmp_path / predictions)[1])["accuracy"] == 0.9
        )
    with pytest.raises(InputError, match="no line for dialogue 'd1'"):
        evaluate_intents(gold, predictions=[{"id": "d0", "intent": None}])
    with pytest.raises(InputError, match='no dialogue with an "intent"'):
        evaluate_intents([chat("hello")])
