import csv
import json
import random
from collections import Counter

import pytest
from conftest import EXAMPLE, write_jsonl

import dialotope
from dialotope import Dialogue, Ontology, Turn
from dialotope.modeling.schema import Value
from dialotope.ontology.scoring import ontology_scores
from dialotope.ontology.variants import canonical_spellings

PORTS = [
    "Dover",
    "Calais",
    "Hull",
    "Oban",
    "Dublin",
    "Belfast",
    "Bergen",
    "Bilbao",
    "Cork",
    "Oslo",
    "Kiel",
    "Malmo",
    "Genoa",
    "Split",
    "Bari",
]


def ferry(origin, goal, day="Monday"):
    said = [f"I need a ferry from {origin} to {goal}", "Which day do you want to sail?", f"On {day} please"]
    return Dialogue("f", [Turn(("user", "system")[n % 2], text) for n, text in enumerate(said)])


@pytest.fixture(scope="module")
def ferries():
    rng = random.Random(0)
    return [
        ferry(*rng.sample(PORTS, 2), rng.choice(["Monday", "Friday", "March 3rd", "next Sunday"])) for _ in range(60)
    ]


@pytest.fixture
def ontology(ferries, tagger):
    return dialotope.extract(ferries).ontology


def slot(ontology, word):
    (found,) = (slot for slot in ontology.slots if word in slot.name.partition("-")[2])
    return found


def state(ontology, dialogue):
    return next(dialotope.label([dialogue], ontology)).turns[-1].state


def test_role_splits_slots_that_share_their_values(ontology):
    assert len(ontology.slots) == 3 and {s.domain for s in ontology.slots} == {"ferry"}
    assert [slot(ontology, word).kind for word in ("from", "to", "date")] == ["open", "open", "date"]
    assert len({v.text for v in slot(ontology, "from").values} & {v.text for v in slot(ontology, "to").values}) > 10
    assert {example.text[example.start - 3 : example.start] for example in slot(ontology, "to").examples} == {"to "}


def test_numbers_of_different_things_are_different_slots():
    def request(template, doors, shelves):
        return Dialogue("", [Turn("user", template.format(d=doors, s=shelves))])

    rng = random.Random(0)
    forms = ["I want a wardrobe with {d} doors and {s} shelves", "It needs {d} doors", "It needs {s} shelves"]
    found = dialotope.extract([request(rng.choice(forms), rng.randint(2, 6), rng.randint(2, 6)) for _ in range(90)])
    labelled = state(found.ontology, request("It needs {s} shelves and {d} doors", 4, 2))
    assert {name.partition("-")[2]: value for name, value in labelled.items()} == {"doors": "4", "shelves": "2"}


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_letter_case_changes_no_slot(ferries, ontology, case):
    typed = [Dialogue(d.id, [Turn(turn.speaker, case(turn.text)) for turn in d.turns]) for d in ferries]
    assert {s.name for s in dialotope.extract(typed).ontology.slots} == {s.name for s in ontology.slots}


def test_labels_follow_edits(ontology):
    origin, goal, date = (slot(ontology, word) for word in ("from", "to", "date"))
    origin.name, goal.name, date.name = "origin", "goal", "date"
    talk = ferry("Naples", "Dover")
    assert state(ontology, talk) == {"origin": "Naples", "goal": "Dover", "date": "Monday"}
    talk.turns.append(Turn("user", "Sorry, I need a ferry from Naples to Oslo"))
    assert state(ontology, talk)["goal"] == "Oslo"
    assert state(Ontology([origin, goal], ignore=["naples"]), talk) == {"goal": "Oslo"}
    date.values = [value for value in date.values if value.text != "Monday"]
    ontology.slots.append(type(date)("weekday", values=[Value("Mon", variants=["monday"])]))
    assert state(ontology, talk) == {"origin": "Naples", "goal": "Oslo", "weekday": "Mon"}


def test_raw_logs_become_a_tracker_in_three_commands(cli, ferries, encoder, tmp_path):
    logs = write_jsonl(tmp_path / "logs.jsonl", [dialogue.to_json() for dialogue in ferries])
    assert cli("extract", logs, "-o", tmp_path / "out", "--no-topology")[0] == 0
    (tmp_path / "labelled.jsonl").write_text(cli("label", logs, "--ontology", tmp_path / "out/ontology.json")[1])
    assert (
        cli(
            "train",
            "tracker",
            "--data",
            tmp_path / "labelled.jsonl",
            "-o",
            tmp_path / "model",
            "--encoder",
            encoder,
            "--epochs",
            1,
            "--schema",
            tmp_path / "out/ontology.json",
        )[0]
        == 0
    )
    assert len(json.loads((tmp_path / "model/config.json").read_text())["slots"]) == 3
    scores = json.loads(
        cli("evaluate", "ontology", tmp_path / "labelled.jsonl", "--predictions", tmp_path / "out/ontology.json")[1]
    )
    assert scores["slot_f1"] == 1


def test_an_edited_ontology_is_never_overwritten(cli, tmp_path):
    write = ["extract", EXAMPLE, "-o", tmp_path, "--no-topology"]
    cli(*write)
    cli(*write)
    assert not (tmp_path / "ontology.new.json").exists()
    original = (tmp_path / "ontology.json").read_text()
    (tmp_path / "ontology.json").write_text(edited := original.replace('"ignore": []', '"ignore": ["Leeds"]'))
    assert "ontology.new.json" in cli(*write)[2]
    assert ((tmp_path / "ontology.json").read_text(), (tmp_path / "ontology.new.json").read_text()) == (
        edited,
        original,
    )


def test_the_example_reads_as_a_person_would_list_it(cli, tmp_path):
    assert "Leeds" in cli("extract", EXAMPLE, "-o", tmp_path, "--no-topology")[1]
    with (tmp_path / "terms.csv").open(encoding="utf-8-sig") as file:
        rows = {row["term"].lower(): row for row in csv.DictReader(file)}
    assert rows.keys() >= {"leeds", "sunflowers", "pink", "£40", "11:30 am", "march 14th"}
    assert len({rows[flower]["slot"] for flower in ("tulips", "roses", "peonies")} - {""}) == 1
    assert (rows["pink"]["slot"], rows["£40"]["slot"]) == ("flowers-colour", "flowers-budget")
    names = {intent.name for intent in Ontology.load(tmp_path).intents}
    assert len(names & {"get_flowers", "order_flower", "order_flowers"}) == 1
    assert rows["harrogate"]["count"] == "2" and "" in {row["slot"] for row in rows.values()}


@pytest.mark.parametrize("texts", [["ok", "thanks"], ["a train to Ely"], [""]])
def test_logs_with_few_terms_or_none(texts, tmp_path):
    result = dialotope.extract(
        [Dialogue(str(n), [Turn("user", text)]) for n, text in enumerate(texts)], tmp_path, topology=False
    )
    assert [term.text for term in result.terms] == ["Ely"] * ("Ely" in texts[0]) and Ontology.load(tmp_path).slots == []
    assert state(result.ontology, ferry("Hull", "Oban")) == {}


def test_extract_takes_another_tagger(tagger_folder, logs):
    assert {term.text for term in dialotope.extract(logs, model=tagger_folder).terms} >= {"ely", "monday"}


def test_variants_are_case_spacing_and_typos_but_not_other_words():
    counts = Counter(
        {
            "Cambridge": 9,
            "cambridge": 2,
            "cambrdige": 1,
            "guest house": 3,
            "guesthouse": 1,
            "Austrian": 9,
            "Austria": 1,
            "10:15": 9,
            "10:16": 1,
        }
    )
    merged = {spelling: usual for spelling, usual in canonical_spellings(counts).items() if spelling != usual}
    assert merged == {"cambridge": "Cambridge", "cambrdige": "Cambridge", "guesthouse": "guest house"}


def test_ontology_scores_pay_for_neither_splitting_nor_lumping():
    def slots(*groups):
        return [Counter(dict.fromkeys(group, 10)) for group in groups]

    gold = [*slots("bcde", "wxyz"), Counter(q=9)]
    scores = [
        list(ontology_scores(slots(*induced), gold).values())[:2]
        for induced in (["bcde", "wxyz"], ["bc", "de", "wxyz"], ["bcdewxyz"], [])
    ]
    assert scores == [[1, 1], [2 / 2.5, pytest.approx((2 / 3 + 1) / 2.5)], [0, pytest.approx(2 / 3 / 1.5)], [0, 0]]
