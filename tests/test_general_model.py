"""The general heads, on a tiny random encoder: what holds by construction."""

import random

import pytest
import torch
from conftest import toy_dialogues, write_jsonl

import dialotope
from dialotope import ConvexPolytope, CpmBertForStateTracking, Dialogue, Ontology, Turn
from dialotope.modeling.general_decoding import Candidate, Proposal, outcomes, proposals
from dialotope.modeling.general_heads import (
    CLEAR,
    DONT_CARE,
    IGNORED,
    KEEP,
    LONGEST_SPAN,
    UPDATE,
)
from dialotope.modeling.general_hints import Hint, hints
from dialotope.modeling.general_labels import label_slots, topics
from dialotope.modeling.general_slots import Group, SlotText, match_keys
from dialotope.modeling.inference import for_inference, mixed_batches
from dialotope.modeling.schema import Slot, Value
from dialotope.modeling.steps import NEVER, Memory, Mention, mention_at
from dialotope.modeling.value_labels import SlotLabels
from dialotope.modeling.words import split_words
from dialotope.training.tracker.slots import infer_slots
from dialotope.training.tracker.variants import DialogueVariants

SCHEMA = {
    "slots": [
        {"name": "to", "description": "Where the train goes", "values": ["ely", "york"]},
        {"name": "from"},
        {"name": "day", "kind": "date"},
        {"name": "seats", "kind": "number"},
        {"name": "class", "kind": "closed", "values": ["1", "2"]},
        {"name": "fare", "kind": "closed", "values": ["saver", "super saver"]},
        {"name": "stops", "multiple": True},
    ]
}


def build(encoder, polytope=False):
    torch.manual_seed(0)
    settings = {"cpm_attention": polytope, "cpm_coefficients": polytope, "rank": 3}
    model = CpmBertForStateTracking.from_encoder(encoder, heads="general", **settings).eval()
    if polytope:
        texts = [turn["text"] for dialogue in toy_dialogues(30) for turn in dialogue["turns"]]
        model.processor.polytope = ConvexPolytope(3, model.processor.tokenizer).fit(texts)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "_gate." in name or name.startswith(("general.", "marks.")):
                weight.normal_(std=0.2)
    return model


@pytest.fixture(scope="module")
def model(encoder):
    return build(encoder)


def layout_of(model, text, state=None, history=(), order=None):
    rows, memory = model.processor.general(Ontology.load(SCHEMA)), Memory(state=dict(state or {}))
    for speaker, said in history:
        memory.history.extendleft(model.processor.parts({"speaker": speaker, "text": said}))
    slots = [rows.slots[name] for name in order or rows.slots]
    (user,) = model.processor.parts({"speaker": "user", "text": text})
    return rows.layout(Group("", slots), memory, user, 96)


@pytest.mark.parametrize("polytope", [False, True])
def test_neither_the_order_of_slots_nor_padding_changes_a_logit(encoder, polytope):
    model, names, rng = build(encoder, polytope), [slot["name"] for slot in SCHEMA["slots"]], random.Random(0)
    step = ("a train to ely on monday", {"from": "york", "stops": "hull; bath"}, [("system", "which day ?")])
    plain = model(**model.processor.collate([layout_of(model, *step).row])).logits[0]
    assert plain[:, KEEP].std() > 0.01
    for _ in range(4):
        order = rng.sample(names, len(names))
        batch = model.processor.collate([layout_of(model, *step, order).row, layout_of(model, "ok").row], 120)
        expected = plain[[names.index(name) for name in order]]
        torch.testing.assert_close(model(**batch).logits[0], expected, atol=1e-3, rtol=1e-4)


def rows_of_many_lengths(model):
    rng, words = random.Random(0), "a train to ely from york on monday".split()
    return [layout_of(model, " ".join(rng.choices(words, k=count))).row for count in rng.sample(range(1, 40), 20)]


def test_packed_rows_get_the_logits_of_transformers_own_forward(model):
    batch = model.processor.collate(rows_of_many_lengths(model))
    with torch.inference_mode():
        torch.testing.assert_close(dict(model.forward_packed(**batch)), dict(model(**batch)), atol=1e-3, rtol=1e-4)


def test_a_packed_row_in_8_bits_does_not_depend_on_its_neighbours(model):
    engine, rows = for_inference(model, "int8"), rows_of_many_lengths(model)
    with torch.inference_mode():
        together = engine.forward_packed(**model.processor.collate(rows)).logits
        alone = torch.cat([engine.forward_packed(**model.processor.collate([row])).logits for row in rows])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=1e-5)


def test_the_rows_of_one_turn_are_shared_evenly_among_the_cores(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    assert mixed_batches([200, 300, 100, 250, 140]) == [[1, 4, 2], [3, 0]]
    assert mixed_batches([200]) == [[0]]
    assert mixed_batches([]) == []


def test_mixed_batches_hold_each_row_once_and_a_huge_one_alone():
    lengths = [*random.Random(0).choices(range(1, 300), k=200), 5000]
    huge, *batches = mixed_batches(lengths)
    assert huge == [200]
    assert sorted(index for batch in batches for index in batch) == list(range(200))
    assert all(sum(lengths[index] for index in batch) <= 768 for batch in batches)
    assert all(lengths[batch[0]] == max(lengths[index] for index in batch) for batch in batches)
    assert len(batches) < 1.3 * sum(lengths[:200]) / 768


@pytest.mark.parametrize("polytope", [False, True])
def test_a_checkpoint_round_trips_and_every_weight_learns(encoder, polytope, tmp_path):
    model = build(encoder, polytope)
    turns = [{"speaker": "user", "text": "to ely via hull , 2", "state": {"to": "ely", "stops": "hull", "class": "2"}}]
    schema = {"slots": [*(slot | {"domain": "train"} for slot in SCHEMA["slots"]), {"name": "at", "domain": "taxi"}]}
    batch = model.processor(model.processor.examples(turns, schema=schema))
    model.save_pretrained(tmp_path)
    loss = model(**batch).loss
    torch.testing.assert_close(CpmBertForStateTracking.from_pretrained(tmp_path)(**batch).loss, loss)
    loss.backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.any() and "key.bias" not in name] == []


@pytest.mark.parametrize(
    ("offer", "answer", "expected"),
    [
        ("2 March or 6 April", "the April one", {"April": Hint.ECHO}),
        ("£45, £1,200 or £300", "cheapest", {"45": Hint.LEAST, "1": Hint.GREATEST}),
        ("90 minutes for 2 people, or 45 minutes", "quicker", {"45": Hint.LEAST, "90": Hint.GREATEST}),
        ("$900,000 or $1,250,000", "cheaper", {"900": Hint.LEAST, "1": Hint.GREATEST}),
        ("10am or 2pm", "earlier", {}),
    ],
)
def test_hints_mark_shared_words_and_the_ends_of_like_amounts(offer, answer, expected):
    words = split_words(offer)[0]
    found = hints(words, match_keys(answer.split()))
    assert {word: hint for word, hint in zip(words, found) if hint} == expected


def texts(layout, columns):
    spans = (divmod(column, LONGEST_SPAN) for column in columns)
    return [
        (m.place.utterance.speaker, m.start, m.text) for m in (mention_at(layout.places, a, a + n) for a, n in spans)
    ]


def test_labels_point_at_where_each_value_comes_from(model):
    held = {"from": "York", "seats": "4", "stops": "Hull; Bath"}
    layout = layout_of(model, "2 seats in class 2, via Derby not Hull", held, [("system", "How about Ely?")])
    gold = {"to": "Ely", "day": "dontcare", "seats": "2", "class": "2", "stops": "Bath; Derby"}
    to, origin, day, seats, fare, _, stops = label_slots(layout, held, gold, {"seats": [(0, 1)], "class": [(17, 18)]})
    assert [label.action for label in (to, origin, day, seats)] == [UPDATE, CLEAR, DONT_CARE, UPDATE]
    assert texts(layout, to.spans) == [("system", 10, "Ely")]
    assert texts(layout, seats.spans) == [("user", 0, "2")] and texts(layout, fare.spans) == [("user", 17, "2")]
    assert [layout.options[at].value for at in (*fare.options, *stops.options)] == ["2", "Bath"]
    assert texts(layout, stops.spans) == [("user", 24, "Derby")]

    gold = held | {"to": "York", "day": "Friday"}
    to, origin, day, *_ = label_slots(layout, held, gold, {})
    assert texts(layout, to.spans) == [("state", 0, "York")] and (origin.action, day.action) == (KEEP, IGNORED)


def decided(model, text, pointing, state=None, history=()):
    """The state that follows if each slot of `pointing` wants an update, with these logits for these texts."""
    layout, state = layout_of(model, text, state, history), state or {}
    output = {name: logits[0].detach() for name, logits in model(**model.processor.collate([layout.row])).items()}
    output["logits"][:], output["thresholds"][:] = torch.tensor([0.0, -9, -9, -9]), 0
    for number, slot in enumerate(layout.slots):
        spans, wanted = output["span_logits"][number], pointing.get(slot.name, {})
        columns = (spans > NEVER / 2).nonzero().flatten().tolist()
        spans[columns] = torch.tensor([float(wanted.get(said, -20)) for _, _, said in texts(layout, columns)])
        for at, option in enumerate(layout.options):
            output["option_logits"][number, at] = wanted.get(option.value, -20) if option.slot == number else NEVER
        output["logits"][number, UPDATE] = 4 if wanted else -9
    found = outcomes(proposals(layout, output, {}), state, ignored=set())
    return {name: outcome.value for name, outcome in found.items() if outcome.value}


def test_kinds_bind(model):
    assert decided(model, "80 dollars for 3", {"seats": {"80 dollars": 1, "3": 0.5}}) == {"seats": "3"}
    assert decided(model, "Monday", {"seats": {"Monday": 9}}) == {}
    assert decided(model, "at 5 pm", {"day": {"5 pm": 9}}) == {}
    assert decided(model, "at Christmas", {"day": {"Christmas": 9}}) == {"day": "Christmas"}
    assert decided(model, "class two", {"class": {"two": 9, "1": 5}}) == {"class": "2"}
    assert decided(model, "class 7", {"class": {"7": 9, "1": 5}}) == {}


def test_one_mention_fills_one_slot_unless_both_are_sure(model):
    assert decided(model, "Ely , York", {"to": {"Ely": 9}, "from": {"Ely": 1, "York": 0}}) == {
        "to": "Ely",
        "from": "York",
    }
    assert decided(model, "Ely", {"to": {"Ely": 9}, "from": {"Ely": 9}}) == {"to": "Ely", "from": "Ely"}


def test_only_the_domains_that_a_turn_is_about_take_its_values(model):
    place = layout_of(model, "Ely").places[0]

    def filled(**topics):
        said = [Candidate("Ely", 1.0, [Mention(place, 0, 0)])]
        slots = {SlotText(Slot(f"{name}-to", name.strip("_"))): topic for name, topic in topics.items()}
        found = [Proposal(slot, [0.001, 0, 0, 0.999], said, topic) for slot, topic in slots.items()]
        return [name.removesuffix("-to") for name, outcome in outcomes(found, {}, set()).items() if outcome.value]

    assert filled(plane=1, bus=6) == ["bus"]
    assert filled(plane=6, bus=6) == ["plane", "bus"]
    assert filled(bus=-9) == ["bus"]
    assert filled(_=-9, bus=6) == ["_", "bus"]  # the first has no domain


def test_a_turn_between_the_changes_of_two_domains_has_no_known_topic():
    found = topics([set(), {"bus"}, set(), {"bus"}, set(), {"hotel"}, set()])
    assert [topic.has("bus") for topic in found] == [None, True, True, True, None, False, False]
    assert [topic.has("hotel") for topic in found] == [False, False, False, None, None, True, True]


def test_a_list_keeps_its_order_and_all_items_that_are_too_old_to_be_shown(model):
    old = [f"stop{letter}" for letter in "abcdefghijklmnopqrst"]
    verdicts = dict.fromkeys(old[:-1], 5) | {"Ely": 2, "York": 3, "Ely and York": 1}
    found = decided(model, "add Ely and York", {"stops": verdicts}, {"stops": "; ".join(old)})
    assert found["stops"].split("; ") == [*old[:-1], "Ely", "York"]


def test_numbered_slots_differ_and_a_longer_listed_value_wins(model):
    assert [SlotText(Slot(name)).name_words for name in ("guest_1", "guest_2")] == [["guest", "1"], ["guest", "2"]]
    assert decided(model, "a super saver", {"fare": {"saver": 9}}) == {"fare": "super saver"}


def test_a_name_beside_a_number_and_a_position_among_offers_settle_a_doubt(model):
    assert decided(model, "4 bags and 2 seats", {"seats": {"4": 1, "2": 0}}) == {"seats": "2"}
    offers, wavering = [("system", "Ely, York or Hull?")], {"to": {"Ely": 2, "York": 0, "Hull": 1}}
    assert decided(model, "the second one", wavering, history=offers) == {"to": "York"}
    assert decided(model, "the last, please", wavering, history=offers) == {"to": "Hull"}
    assert decided(model, "the one from last week", wavering, history=offers) == {"to": "Ely"}


@pytest.mark.parametrize(
    ("offer", "answer", "slot", "wavering", "expected"),
    [
        ("2:40pm or 9:20am?", "the later one", "to", ("9:20am", "2:40pm"), "2:40pm"),
        ("11:30 or 1:15?", "earlier is better", "to", ("1:15", "11:30"), "11:30"),
        ("6, 3 or 12 seats?", "the smallest", "seats", ("12", "6", "3"), "3"),
        ("2 March or 6 April?", "the April one", "day", ("2 March", "6 April"), "6 April"),
        ("Monday at 5pm or Friday at 9am?", "the later one", "to", ("9am", "5pm"), "9am"),
        ("2 March or 6 April?", "April is too late", "day", ("2 March", "6 April"), "2 March"),
    ],
)
def test_a_comparison_or_a_shared_word_singles_out_an_offer(model, offer, answer, slot, wavering, expected):
    logits = {text: 2 - rank for rank, text in enumerate(wavering)}
    assert decided(model, answer, {slot: logits}, history=[("system", offer)]) == {slot: expected}


def test_a_sign_off_is_no_part_of_a_value(model):
    assert decided(model, "Ely thx", {"to": {"Ely thx": 9}}) == {"to": "Ely"}


def test_a_closed_value_is_not_taken_from_a_longer_name(model):
    assert decided(model, "with Penny Saver", {"fare": {"Saver": 9}}) == {}
    assert decided(model, "Penny Saver please", {"fare": {"Penny Saver": 9, "saver": 9}}) == {}
    assert decided(model, "Book Saver Fare", {"fare": {"Saver": 9}}) == {"fare": "saver"}


def test_a_value_that_is_turned_down_fills_no_slot(model):
    assert decided(model, "anywhere but Ely", {"to": {"Ely": 9}}) == {}
    assert decided(model, "it mustn't be Ely", {"to": {"Ely": 9}}) == {}
    assert decided(model, "nothing in Ely", {"to": {"Ely": 9}}) == {}
    assert decided(model, "nothing but Ely", {"to": {"Ely": 9}}) == {"to": "Ely"}
    assert decided(model, "is there nothing to Ely?", {"to": {"Ely": 9}}) == {"to": "Ely"}
    assert decided(model, "not the saver", {"fare": {"saver": 9}}) == {}
    assert decided(model, "not Ely, York", {"to": {"Ely": 1, "York": 0}}) == {"to": "York"}
    assert decided(model, "via Hull, not Bath", {"stops": {"Hull": 5, "Bath": 5}}) == {"stops": "Hull"}
    assert decided(model, "why not Ely", {"to": {"Ely": 9}}) == {"to": "Ely"}


def test_an_ignored_term_is_never_a_value(model):
    layout = layout_of(model, "Ely")
    said = Candidate("Ely", 1.0, [Mention(layout.places[0], 0, 0)])
    proposal = Proposal(layout.slots[0], [0.01, 0, 0, 0.99], [said])
    assert [outcomes([proposal], {}, ignored)["to"].value for ignored in (set(), {"ely"})] == ["Ely", None]


@pytest.mark.parametrize(("count", "message"), [(0, "0 slots"), (1001, "1,001 slots")])
def test_a_schema_has_1_to_1000_slots(model, count, message):
    with pytest.raises(ValueError, match=message):
        dialotope.pipeline("state-tracking", model, schema=Ontology.load({"slots": [f"s{n}" for n in range(count)]}))


def test_general_heads_learn_from_the_start_and_keep_their_slots(logs, quick, tmp_path):
    settings = {"heads": "general", "epochs": 3, "examples_per_epoch": 1200, "variants": 3, "word_dropout": 0}
    dialotope.train("tracker", logs, tmp_path / "out", **quick, **settings)
    gold = write_jsonl(tmp_path / "gold.jsonl", toy_dialogues(10, seed=3))
    assert dialotope.evaluate_states(gold, tmp_path / "out")["slot_f1"] > 0.9


def test_a_trained_tracker_keeps_the_spellings_that_its_schema_lists_unless_few_say_them(quick, tmp_path):
    values = [{"text": "ely", "count": 9, "variants": ["elly"]}, {"text": "york", "variants": ["Old Ebor"]}]
    typo = {"id": "typo", "turns": [{"speaker": "user", "text": "to elly", "state": {"train-to": "ely"}}]}
    logs = write_jsonl(tmp_path / "logs.jsonl", [*toy_dialogues(80), typo])
    schema = write_jsonl(tmp_path / "schema.json", [{"slots": [{"name": "train-to", "values": values}]}])
    settings = {"heads": "general", "epochs": 1, "examples_per_epoch": 8, "calibrate": False}
    dialotope.train("tracker", logs, tmp_path / "out", schema=str(schema), **quick, **settings)
    slots = {slot.name: slot for slot in dialotope.pipeline("state-tracking", tmp_path / "out").tracking.slots}
    assert slots["train-to"].spellings()["oldebor"] == "york"
    assert "elly" not in (tmp_path / "out" / "config.json").read_text()


def test_training_keeps_the_items_of_a_list_apart():
    turns = [Turn("user", "some beer and wine", state={"drinks": "beer; wine"})]
    (drinks,) = infer_slots([Dialogue("d", turns)], None, map_values=False)
    assert drinks["values"] == ["beer", "wine"]
    labels = SlotLabels(Slot("drinks", values=[Value("cola")]))
    (varied,) = DialogueVariants([labels], {}, 0, 0).with_other_values(Dialogue("d", turns)).turns
    assert (varied.text, varied.state) == ("some cola and cola", {"drinks": "cola; cola"})
