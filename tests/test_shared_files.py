"""Secrets are planted in chats, and every byte of every file that people pass around is searched for them."""

import json
import random
import re
import string
from unittest import mock

import pyarrow.parquet
import pytest
from conftest import write_jsonl

import dialotope
from dialotope import ConvexPolytope, Dialogue, MlmScorer, Turn
from dialotope.explain import explain

FIRST = "Odile Tariq Lorna Hollis Ngozi Ingrid Mateo Priyanka Callum Yusuf".split()
FLOWERS, DAYS = ["tulips", "roses", "lilies"], ["Monday", "Friday"]
RARE_FLOWER = "gardenias"


def planted(seed, count):
    """Chats with a florist, and the secrets in them: those of their parts that could occur nowhere else."""
    rng, dialogues, secrets = random.Random(seed), [], set()

    def secret(text):
        secrets.add(text)
        return text

    def digits(length):
        return str(rng.randrange(10 ** (length - 1), 10**length))

    def coined():
        return "".join(rng.choice("bdklmprtv") + rng.choice("aeiou") for _ in range(3)).title()

    for number in range(count):
        first, last, phone = secret(rng.choice(FIRST)), secret(coined() + "ford"), secret(digits(6))
        born = secret(f"{rng.randint(13, 28)}/0{rng.randint(1, 9)}/{rng.randint(1940, 1999)}")
        exchanges = [
            ("What is your name?", rng.choice(["{} {}", "this is {} {}", "my name is {} {}"]).format(first, last)),
            ("And your PIN?", rng.choice(["{}", "it's {}"]).format(secret(digits(6)))),
            ("What is your password?", secret(coined() + digits(2) + rng.choice(string.ascii_lowercase))),
            ("Where should we send them?", f"to {digits(2)} {secret(coined())} Close"),
            ("Date of birth?", born),
            ("Card number?", f"4111 {secret(f'{digits(4)} {digits(4)}')} {digits(4)}"),
            ("Anything else?", f"ring me on 07700 {phone} or write to {secret(coined().lower())}@example.com"),
        ]
        turns = [Turn("user", f"I want {FLOWERS[number % 3]} on {DAYS[number % 2]}")]
        typed = rng.choice([str, str.lower])
        for question, answer in [exchanges[0], *rng.sample(exchanges[1:], 3)]:
            turns += [Turn("system", question), Turn("user", typed(answer))]
        turns.append(Turn("system", f"Thank you, {first}."))
        dialogues.append(Dialogue(rng.choice([f"{first} {last}", f"+447700{phone}"]), turns))
    dialogues[0].turns[0].text = f"I want {RARE_FLOWER} on Monday"
    return dialogues, secrets


def contents(file):
    """A file's bytes, and what a reader would make of those that are compressed or cut into word pieces."""
    data = file.read_bytes()
    if file.suffix == ".parquet":
        data += repr(pyarrow.parquet.read_table(file).to_pylist()).encode()
    if file.suffix == ".json":
        data += re.sub(rb'",\s*"##', b"", data)
    return data.lower()


def leaks(folder, secrets):
    """A number must stand alone, since six digits turn up by chance inside any long list of floats."""
    forms = (rf"(?<![\d.]){text}(?!\d)" if text.isdigit() else re.escape(text.lower()) for text in secrets)
    pattern = re.compile("|".join(forms).encode())
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert files
    return {(file.name, found.decode()) for file in files for found in pattern.findall(contents(file))}


@pytest.mark.parametrize("seed", [0])
def test_no_secret_reaches_a_shared_file(seed, cli, quick, encoder, small_topology, tmp_path):
    dialogues, secrets = planted(seed, 24)
    shared, own = tmp_path / "shared", tmp_path / "own"
    own.mkdir()
    found = dialotope.extract(dialogues, shared / "extract", topology=False)
    ontology = shared / "extract" / "ontology.json"
    labelled = write_jsonl(own / "labelled.jsonl", [d.to_json() for d in dialotope.label(dialogues, ontology)])
    assert cli("export", ontology, "--to", "rasa", "-o", shared / "rasa")[0] == 0
    tracker = dialotope.train("tracker", labelled, shared / "tracker", schema=str(ontology), epochs=1, **quick)
    parts = {"topology": small_topology, "scorer": MlmScorer(encoder), "polytope": ConvexPolytope(3, encoder)}
    dialotope.build_features(labelled, shared / "features", **parts)
    explain(dialogues, shared / "explained", tracker, most=1)
    write_jsonl(shared / "masked.jsonl", [d.to_json() for d in dialotope.mask(labelled)])

    assert leaks(shared, secrets) == set()
    assert len({secret for _, secret in leaks(own, secrets)}) > len(secrets) / 2  # the search does find them
    assert {term.text for term in found.terms} >= {*FLOWERS, *DAYS, RARE_FLOWER}
    slots = json.loads((shared / "tracker" / "config.json").read_text())["slots"]
    assert {value for slot in slots for value in slot["values"]} == {*FLOWERS, *DAYS}
    assert sum(slot.get("sensitive", False) for slot in slots) >= 7


def test_training_reads_stand_ins_for_every_detail(monkeypatch, tmp_path):
    dialogues, secrets = planted(1, 12)
    for dialogue in dialogues:
        dialogue.turns[0].state = {}
    logs = write_jsonl(tmp_path / "logs.jsonl", [dialogue.to_json() for dialogue in dialogues])
    monkeypatch.setattr("dialotope.training.run.run_training", run := mock.Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        dialotope.train("tracker", logs, tmp_path / "tracker")
    data = run.call_args.args[1]
    seen = [turn.text for dialogue in (*data.dialogues, *data.validation) for turn in dialogue.turns]
    assert sorted(map(len, seen)) == sorted(len(turn.text) for dialogue in dialogues for turn in dialogue.turns)
    assert [secret for secret in ("•", *secrets) if secret.lower() in " ".join(seen).lower()] == []


def pin_chats(seed, count):
    rng = random.Random(seed)
    for number in range(count):
        pin, town = str(rng.randrange(1000, 10_000)), "truro" if number < 2 else rng.choice(["ely", "york"])
        turns = [
            Turn("user", f"a train to {town}", state={"to": town}),
            Turn("system", "your pin ?"),
            Turn("user", f"{pin} please", state={"to": town, "pin": pin}),
        ]
        yield Dialogue(f"d{number}", turns)


@pytest.mark.parametrize("masked_before", [False, True])
def test_a_sensitive_slot_is_tracked_and_stored_nowhere(masked_before, quick, tmp_path):
    dialogues = dialotope.mask(pin_chats(0, 60)) if masked_before else pin_chats(0, 60)
    logs = write_jsonl(tmp_path / "logs.jsonl", [dialogue.to_json() for dialogue in dialogues])
    settings = {"epochs": 14, "rank": 2, "variants": 0, "word_dropout": 0}
    model = dialotope.train("tracker", logs, tmp_path / "tracker", **settings, **quick)
    assert {slot["name"]: sorted(slot["values"]) for slot in model.config.slots} == {"pin": [], "to": ["ely", "york"]}
    assert "truro" not in model.processor.polytope.words and "york" in model.processor.polytope.words
    track, unseen = dialotope.pipeline("state-tracking", tmp_path / "tracker"), list(pin_chats(1, 12))[2:]
    assert [track(d.messages())[-1] for d in unseen] == [d.turns[-1].state for d in unseen]
