"""The shipped general tracker, through the interfaces that builders call."""

import json
import random
from datetime import date, datetime, time

import pytest
from conftest import toy_dialogues, write_jsonl

import dialotope
from benchmarks.accuracy.tracking import behaviour_scores

NOW = datetime(2027, 1, 4, 9)
PARTY = {
    "slots": [
        {"name": "day", "kind": "date"},
        {"name": "time", "kind": "time"},
        {"name": "guests", "kind": "number"},
        {"name": "budget", "kind": "money", "description": "The most that the customer will pay"},
        {"name": "room", "kind": "closed", "values": ["garden", "hall"]},
        {"name": "drinks", "multiple": True},
    ]
}
TURNS = [
    {"speaker": "user", "text": "A party next Friday for twelve guests, with a budget of £1,200"},
    {"speaker": "system", "text": "I can offer the garden at 6 pm."},
    {"speaker": "user", "text": "Yes, that works. For drinks we want wine and lemonade"},
    {"speaker": "user", "text": "make it 45 people"},
    {"speaker": "user", "text": "forget the budget"},
]


@pytest.fixture(scope="module")
def track():
    return dialotope.pipeline("state-tracking", schema=PARTY)


def test_a_conversation_with_an_offer_a_correction_and_a_cleared_slot(track):
    live, changes = track.conversation(now=NOW), []
    for turn in TURNS:
        live.add(turn["speaker"], turn["text"])
        changes.append(live.changed)
    assert changes == [["budget", "day", "guests"], [], ["drinks", "room", "time"], ["guests"], ["budget"]]
    drinks = ["wine", "lemonade"]
    assert live.state == {"day": "next Friday", "room": "garden", "time": "6 pm", "drinks": drinks, "guests": "45"}
    assert live.values == {"day": "2027-01-15", "room": "garden", "time": "18:00", "drinks": drinks, "guests": 45}
    assert live.scores.keys() == live.state.keys() and all(0.3 < score < 1 for score in live.scores.values())


def test_it_follows_most_behaviours_in_new_domains(track):
    assert behaviour_scores(track, "dev")["all"] >= 0.76


def test_batches_saving_and_the_order_of_slots_change_nothing(track):
    dialogues = [TURNS, TURNS[2:], TURNS[::-1]]
    expected = track.readings(dialogues, NOW)
    shuffled = track.with_schema({"slots": random.Random(0).sample(PARTY["slots"], 6)})
    for turns, readings in zip(dialogues, expected):
        saved, found = shuffled.conversation(now=NOW).dumps(), []
        for turn in turns:
            live = shuffled.conversation(saved=saved)
            live.add(turn["speaker"], turn["text"])
            found += [live.reading()] if turn["speaker"] == "user" else []
            saved = live.dumps()
        assert [reading[:2] for reading in found] == [reading[:2] for reading in readings]
        assert found[-1].scores == pytest.approx(readings[-1].scores, abs=0.002)
    assert track(TURNS) == [reading.state for reading in expected[0]]


def test_a_saved_conversation_does_not_grow(track):
    live, sizes = track.conversation(), []
    for _ in range(100):
        live.add("system", "One moment, please.")
        sizes.append(len(live.dumps()))
    assert sizes[-1] == sizes[40]


@pytest.mark.parametrize(
    ("slot", "given", "value"),
    [
        ("guests", 12, 12),
        ("guests", 2.5, 2.5),
        ("day", date(2027, 3, 1), "2027-03-01"),
        ("day", "tomorrow", "2027-01-05"),
        ("time", time(7, 30), "07:30"),
        ("time", time(12, 15), "12:15"),
        ("time", "11:00", "11:00"),
        ("budget", {"amount": 40, "currency": "GBP"}, {"amount": 40, "currency": "GBP"}),
        ("budget", {"amount": 1.125, "currency": None}, {"amount": 1.125, "currency": None}),
        ("room", "Garden", "garden"),
        ("room", "dontcare", "dontcare"),
        ("drinks", ["tea", "beer"], ["tea", "beer"]),
    ],
)
def test_a_value_that_is_set_reads_back(track, slot, given, value):
    live = track.conversation(now=NOW)
    live.set(slot, given)
    live = track.conversation(saved=live.dumps())
    assert (live.values, live.scores, live.changed) == ({slot: value}, {slot: 1.0}, [slot])


@pytest.mark.parametrize(
    ("slot", "given"),
    [("nights", 1), ("guests", "Friday"), ("room", "roof"), ("day", [1, 2]), ("day", "pizza"), ("guests", "AB123")],
)
def test_a_value_that_does_not_fit_is_refused_and_loses_nothing(track, slot, given):
    live = track.conversation()
    live.set("guests", 3)
    with pytest.raises(ValueError, match=slot):
        live.set(slot, given)
    assert live.values == {"guests": 3} and live.changed == ["guests"]


def test_what_was_said_before_does_not_undo_a_set(track):
    live = track.conversation()
    live.add("user", "a party for 30 guests on Monday")
    live.add("system", "So that is 30 guests on Monday. Anything else?")
    live.set("guests", 12)
    live.set("day", None)
    live.add("user", "no, thanks")
    assert live.values == {"guests": 12}


def test_a_set_leaves_a_pending_offer_open(track):
    live = track.conversation(now=NOW)
    live.set("guests", 2)
    live.add("system", "I can do Friday at 12:30 pm. Shall I book that?")
    live.set("guests", 3)
    live.add("user", "yes please")
    assert live.values == {"guests": 3, "day": "2027-01-08", "time": "12:30"}


def test_a_relative_date_counts_from_when_it_was_last_said(track):
    live = track.conversation(now=NOW)
    live.add("user", "a party tomorrow")
    live.add("user", "thanks", time="2027-01-06T09:00")
    assert live.values == {"day": "2027-01-05"}
    live.add("user", "make it tomorrow", time="2027-01-08T09:00")
    assert live.values == {"day": "2027-01-09"}
    assert track.readings([[{"speaker": "user", "text": "a party tomorrow"}]], "9999-12-31")[0][0].values == {
        "day": None
    }


def test_states_alone_need_no_valid_times(track):
    assert track([{"speaker": "user", "text": "for 12 guests", "time": "10:32"}]) == [{"guests": "12"}]


@pytest.mark.parametrize("saved", ["", "[]", '{"format_version": 1}', '{"format_version": 9}', "[" * 100_000])
def test_a_damaged_conversation_gets_one_error(track, saved):
    with pytest.raises(ValueError, match="saved conversation"):
        track.conversation(saved=saved)


def test_the_command_resolves_a_date_from_the_turn_or_else_from_now(cli, tmp_path):
    said = {"speaker": "user", "text": "a party tomorrow"}
    dialogues = [{"id": "timed", "turns": [said | {"time": "2020-02-28T10:00"}]}, {"id": "untimed", "turns": [said]}]
    logs, schema = write_jsonl(tmp_path / "logs.jsonl", dialogues), write_jsonl(tmp_path / "schema.json", [PARTY])

    def days(*flags):
        lines = list(map(json.loads, cli("track", logs, "--schema", schema, *flags)[1].splitlines()))
        assert all(list(line) == ["dialogue", "turn", "state", "values", "scores"] for line in lines)
        return [line["values"]["day"] for line in lines]

    assert days() == ["2020-02-29", None] and days("--now", "2027-01-04T09:00") == ["2020-02-29", "2027-01-05"]
    assert "2027-01-04T09:00" in cli("track", logs, "--schema", schema, "--now", "soon")[2]
    assert "--schema" in cli("track", logs)[2]
    assert "no schema" in cli("track", logs, "--schema", schema, "--model", "multiwoz")[2]


def test_a_large_schema_is_read_where_it_matters(track):
    topics = (
        "bank cinema dentist garage gym hotel insurance library museum parking pharmacy plumber school taxi".split()
    )
    slots = [{"name": f"{topic}-{name}", "domain": topic} for topic in topics for name in ("reference", "city")]
    slots += [{"name": "pizza-size", "domain": "pizza", "kind": "closed", "values": ["small", "large"]}]
    assert track.with_schema({"slots": slots})([{"speaker": "user", "text": "a large pizza"}]) == [
        {"pizza-size": "large"}
    ]


def test_one_turn_fills_several_domains_of_one_task(track):
    slots = ["customer-name", "order-item", "delivery-town"]
    schema = {"slots": [{"name": name, "domain": name.partition("-")[0]} for name in slots]}
    said = [{"speaker": "user", "text": "Hi, I'm Priya Shah and I'd like candles delivered to Derby"}]
    assert track.with_schema(schema)(said) == [dict(zip(slots, ["Priya Shah", "candles", "Derby"]))]


def test_a_long_turn_is_read_to_its_end_and_an_empty_one_changes_nothing(track):
    story = "We have been talking about this for a long while. " * 40
    turns = [{"speaker": "user", "text": text} for text in (story + "There will be 45 guests.", "", " \u200b ")]
    assert track(turns) == [{"guests": "45"}] * 3


def test_training_adapts_it_and_a_slot_added_later_needs_none(tmp_path):
    logs = write_jsonl(tmp_path / "logs.jsonl", toy_dialogues(12))
    model = dialotope.train("tracker", logs, tmp_path / "out", examples_per_epoch=64, epochs=1, calibrate=False)
    assert model.training_record["settings"]["start_from"] == "general"
    gold = write_jsonl(tmp_path / "gold.jsonl", toy_dialogues(5, seed=3))
    assert dialotope.evaluate_states(gold, model)["slot_f1"] > 0.9
    wider = {"slots": [{"name": f"train-{name}", "domain": "train"} for name in ("to", "from", "day", "passengers")]}
    track = dialotope.pipeline("state-tracking", tmp_path / "out", schema=wider)
    said = [{"speaker": "user", "text": "a train to ely for 3 passengers"}]
    assert track(said) == [{"train-to": "ely", "train-passengers": "3"}]
