import copy
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from dialotope import InputError, Ontology
from dialotope.modeling.schema import Example, Intent, Slot, Value

FORMATS = Path(__file__).with_name("formats")
BANK = {
    "service_name": "Banks_1",
    "description": "A bank",
    "slots": [
        {"name": "account", "description": "Its type", "is_categorical": True, "possible_values": ["current", "joint"]},
        {"name": "amount", "original_name": "sum", "is_categorical": False, "possible_values": []},
        {"name": "balance", "is_categorical": False},
    ],
    "intents": [
        {
            "name": "Transfer",
            "description": "Send money",
            "is_transactional": True,
            "required_slots": ["amount"],
            "optional_slots": {"account": "current"},
            "result_slots": ["balance"],
        }
    ],
}


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "ontology.json").write_bytes(text.encode(encoding))
        return Ontology.load(tmp_path)

    return from_text


def texts(slot):
    return [value.text for value in slot.values]


def test_format_1_opens_whole():
    town = Slot("train-to", "train", "open", [Value("Ely", 3, ["ely"])], [Example("to Ely", 3, 6, "Where to?")])
    assert Ontology.load(FORMATS / "1/ontology.json") == Ontology([town], ["please"])


def test_format_2_opens_whole_and_is_what_is_written():
    ontology = Ontology.load(FORMATS / "2/ontology.json")
    assert ontology.dumps() == (FORMATS / "2/ontology.json").read_text(encoding="utf-8")
    assert ontology.to_dict() == json.loads(ontology.dumps())
    budget, room, extras, pin = ontology.slots
    assert (budget.kind, budget.description) == ("money", "The most that the customer will pay")
    assert (texts(room), room.closed, extras.multiple, pin.sensitive) == (["garden", "hall"], True, True, True)
    assert ontology.intents == [Intent("book_room", 41, ["I want to book a room"], ["budget", "room"], "Book a room")]


@pytest.mark.parametrize(
    "source", [{"slots": ["day"]}, {"slots": [{"name": " day "}]}, ["day"], Ontology([Slot("day")])]
)
def test_a_slot_needs_only_a_name(source):
    assert Ontology.load(source) == Ontology([Slot("day")])


def test_an_sgd_schema_gives_the_slots_that_its_intents_take(load):
    account = Slot("Banks_1-account", "Banks_1", "closed", [Value("current"), Value("joint")], description="Its type")
    transfer = Intent("Transfer", slots=["Banks_1-amount", "Banks_1-account"], description="Send money")
    expected = Ontology([account, Slot("Banks_1-amount", "Banks_1")], intents=[transfer])
    before = copy.deepcopy(BANK)
    assert Ontology.load(BANK) == Ontology.load([BANK]) == load(json.dumps([BANK])) == expected
    assert before == BANK
    for intents in ([], [{"name": "Greet", "required_slots": [], "optional_slots": {}}]):
        assert len(Ontology.load(BANK | {"intents": intents}).slots) == 3


def test_slots_and_intents_with_one_name_merge():
    red = {"name": "x", "kind": "closed", "values": [{"text": "Red", "count": 2}, "$4"]}
    pink = {"name": "x", "kind": "closed", "values": ["Pink", {"text": "red", "count": 1}, "£4"], "sensitive": True}
    intents = [{"name": "buy", "count": 2, "slots": ["x", "gone"]}, {"name": "buy", "count": 3, "slots": ["x"]}]
    ontology = Ontology.load({"slots": ["x", red, pink], "intents": intents})
    values = [Value("Red", 3, ["red"]), Value("$4"), Value("Pink"), Value("£4")]
    assert ontology.slots == [Slot("x", kind="closed", values=values, sensitive=True)]
    assert ontology.intents == [Intent("buy", 5, slots=["x"])]
    assert Ontology.load([red, {"name": "x", "values": ["any"]}]).slots[0].kind == "open"


def test_a_slot_holds_its_kind_and_what_is_like_its_values():
    room, guests = Slot("room", kind="closed", values=[Value("hall", variants=["hal"])]), Slot("guests", kind="number")
    budget = Slot("budget", kind="number", values=[Value("£30"), Value("cheap")])
    said = ["The Hall", "hal", "Monday", "twelve", "£40", "cheap"]
    held = [list(filter(slot.can_hold, said)) for slot in (room, guests, budget, Slot("any", kind="closed"))]
    assert held == [["The Hall", "hal"], ["twelve"], ["twelve", "£40", "cheap"], said]


def test_ignored_values_are_out_of_sight_but_not_lost():
    values = [{"text": "Pink", "count": 3, "variants": ["pnik"]}, {"text": "Red", "variants": ["read", "redd"]}]
    document = {"ignore": ["pink", "read"], "slots": [{"name": "x", "values": values, "examples": ["pnik", "Red"]}]}
    ontology = Ontology.load(document)
    assert ontology.slots[0].values == [Value("Red", variants=["redd"])]
    assert ontology.slots[0].examples == [Example("Red", 0, 3)]
    assert ontology.ignored_keys() == {"pink", "pnik", "read"}
    restored = Ontology.load(json.loads(ontology.dumps()) | {"ignore": []}).slots[0]
    assert restored.values == [Value("Red", variants=["redd", "read"]), Value("Pink", 3, ["pnik"])]
    assert len(restored.examples) == 2


def test_a_sensitive_slot_dumps_no_value_anywhere():
    said = "pin 4821, yes 4821, to Ely"
    pin = Slot("pin", values=[Value("4821", 2, ["48 21"]), Value("7733")], sensitive=True)
    pin.examples = [Example(said, 4, 8, "Is it 7733?"), Example("it is x9090", 7, 11), Example("[pin]", 0, 5)]
    town = Slot("town", examples=[Example(said, 23, 26)])
    ontology = Ontology([pin, town], intents=[Intent("pay", examples=["pay with 48 21"])])
    before, written = copy.deepcopy(ontology), ontology.dumps()
    assert [secret for secret in ("4821", "48 21", "7733", "9090") if secret in written] == []
    shared = Ontology.load(json.loads(written))
    assert [e.value for slot in shared.slots for e in slot.examples] == ["[private]", "[private]", "[pin]", "Ely"]
    assert ontology == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_people_type_and_save_it(load, encoding):
    typed = """{ // by hand\r
      "_note": "mine", "Slots": [ /* the first,
      and only */ {"name": “price”, "kind": "Closed ", "multiple": "yes", "domain": null,\r
         "values": ["£4, ]", "http://a.b/*", "say “hi”", 1.50, 7, "",],}, // more to come
    ],}"""
    (slot,) = load(typed, encoding).slots
    assert (slot.name, slot.kind, slot.multiple) == ("price", "closed", True)
    assert texts(slot) == ["£4, ]", "http://a.b/*", "say “hi”", "1.50", "7"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"slots": [],\n"ignored": ["Leeds"]}', "line 2: unknown key 'ignored'; did you mean 'ignore'"),
        ('{"slots": ["type", /*\n*/ {"name": "type",\n"type": "date"}]}', "line 3, slot 2: .* mean 'kind'"),
        ('{"slots": [{"name": "a", "values": ["x",\n{"txet": "y"}]}]}', "line 2, slot 1, value 2: .* 'text'"),
        ('{"slots": [{"name": "a",\n\n"kind": "integer"}]}', "line 3, slot 1: unknown kind .* 'number'"),
        ('{"slots": [{"name": "a", "zzz": 1}]}', "use one of name, domain"),
        ('[{"service_name": "a", "slots": [\n{"name": "b", "is_categorial": true}]}]', "line 2, .* 'is_categorical'"),
        ('{"slots": [\n"a"\n"b"]}', "line 3: .* a comma"),
        ('{"slots": [\n"a]\n}', "line 2: .* closing double quote"),
        ("{\nslots: []}", "line 2: .* double quotes"),
        ('{"slots": ["a"\n', "brackets are closed"),
        ("", "empty"),
        ('{"ignore": ["a"], "slots": [], "ignore": []}', "'ignore' is there twice"),
        ('{"slots": [{"name": "a", "values": "x, y"}]}', r"a list in \[ \] for 'values'"),
        ('{"slots": [{"name": "a", "sensitive": "maybe"}]}', "true or false"),
        ('{"slots": [" "]}', "slot 1: expected some text"),
        ('{"format_version": 3, "new": 1}', "upgrade"),
        ("3", "expected an object"),
        ('{"slot": ["a"]}', "did you mean 'slots'"),
        ('{"slots": {"day": "date"}}', "expected a list of slots, as in"),
        ('{"name": "book", "parameters": {"type": "object"}}', "expected a list of slots, as in"),
        ("slots:\n  - name: day\n", "looks like YAML"),
        ('[{"name": "a", "kind": "datetime"}]', "a slot each"),
        ('[{"name": "a", "kind": "boolean"}]', '"yes", "no"'),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(json.dumps(list(map(str, range(10_001)))), "at most 10,000", id="many"),
    ],
)
def test_a_mistake_gets_its_line_and_the_likely_fix(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match=r"line 2: .* UTF-8"):
        load('{"slots":\n["£"]}', "cp1252")


def test_a_damaged_file_loads_or_gets_a_message(load):
    rng, text, refused = random.Random(0), (FORMATS / "2/ontology.json").read_text(encoding="utf-8"), 0
    for _ in range(400):
        at = rng.randrange(len(text))
        try:
            ontology = load(text[:at] + rng.choice(["", *'",:[]{}1x\\', "null"]) + text[at + rng.randint(0, 9) :])
        except InputError as error:
            assert ", line " in str(error)
            refused += 1
        else:
            assert load(ontology.dumps()).dumps() == ontology.dumps()
    assert 0 < refused < 400


def test_loading_needs_no_torch():
    script = f"import sys, dialotope; dialotope.Ontology.load({str(FORMATS / '2')!r}); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=FORMATS.parents[1]).returncode == 0
