import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from conftest import ROOT, python, toy_dialogues, write_jsonl
from safetensors.torch import load_file
from scipy.special import expit
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments, get_linear_schedule_with_warmup

import dialotope
from dialotope.modeling.schema import Slot, Value
from dialotope.training.data import TrainingData
from dialotope.training.optimizer import rate_factor
from dialotope.training.resume import RESUME_FILE
from dialotope.training.tagger.calibration import Candidate, platt
from dialotope.training.tracker.slots import infer_slots, stored_variants


def same_weights(a, b):
    a, b = (load_file(folder / "model.safetensors") for folder in (a, b))
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def test_both_models_learn_what_holds_on_new_dialogues(tagger_folder, tracker_folder, tmp_path):
    new = write_jsonl(tmp_path / "new.jsonl", toy_dialogues(20, seed=5))
    assert dialotope.evaluate_terms(new, tagger_folder)["f1"] > 0.9
    assert dialotope.evaluate_states(new, tracker_folder)["jga"] > 0.9


def test_the_schedule_is_transformers_linear_one_a_step_early():
    factor = get_linear_schedule_with_warmup(torch.optim.SGD([torch.zeros(1)], 1), 10, 100).lr_lambdas[0]
    assert [rate_factor(step, 100, 0.1) for step in range(100)] == [factor(step + (step < 10)) for step in range(100)]


@pytest.mark.parametrize("kind", ["tagger", "tracker"])
def test_the_papers_preset_trains_and_stops_early(kind, logs, encoder, small_topology, tmp_path):
    own = (
        {"features": {"topology": small_topology}, "mlm_model": encoder, "num_layers": 1}
        if kind == "tagger"
        else {"rank": 3}
    )
    model = dialotope.train(
        kind, logs, tmp_path, preset="paper", encoder=encoder, min_delta=100, patience=2, precision="bf16", **own
    )
    record = model.training_record
    assert len(record["history"]) == 3 and record["history"][-1]["loss"] < record["history"][0]["loss"]
    assert len(record.get("branches", ())) == (5 if kind == "tagger" else 0)
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}


def test_an_independent_branch_is_the_tagger_that_it_would_be_alone(logs, small_topology, tmp_path):
    brief = {"features": {"topology": small_topology}, "num_layers": 1, "epochs": 1, "precision": "no"}
    both, alone = (
        dialotope.train("tagger", logs, tmp_path / str(len(branches)), preset="paper", branches=branches, **brief)
        for branches in (["wasserstein", "codensity"], ["codensity"])
    )
    assert all(torch.equal(both.state_dict()[name], weight) for name, weight in alone.state_dict().items())


def test_a_frozen_encoder_keeps_its_weights(logs, quick, encoder, tmp_path):
    model = dialotope.train("tagger", logs, tmp_path, freeze_encoder=True, epochs=1, **quick)
    pretrained = AutoModel.from_pretrained(encoder).state_dict()
    assert all(torch.equal(weight, pretrained[name]) for name, weight in model.encoder.state_dict().items())


def test_slots_come_from_the_data_or_a_schema(logs, tmp_path):
    dialogues = list(dialotope.read(logs))
    assert {slot["name"]: slot["closed"] for slot in infer_slots(dialogues, None, True)} == {
        "train-day": True,
        "train-from": False,
        "train-to": False,
    }
    day = {"name": "day", "is_categorical": True, "possible_values": ["monday", "sunday"]}
    (tmp_path / "schema.json").write_text(json.dumps([{"service_name": "train", "slots": [day]}]))
    assert sorted(infer_slots(dialogues, tmp_path / "schema.json", True)[0]["values"]) == [
        "friday",
        "monday",
        "sunday",
        "tuesday",
    ]


def test_a_spelling_is_stored_if_it_was_typed_in_or_enough_dialogues_say_it():
    texts = ["to the Big  Apple!", "big apple, big apple", "a big apple pie", "NYC or nyc", "nyc", "Yorvik", "nycs"]
    dialogues = [dialotope.Dialogue("", [dialotope.Turn("user", text)]) for text in texts]
    found = Value("New York", count=9, variants=["Big Apple", "NYC", "Gotham"])
    typed = Value("York", variants=["Yorvik", "Eboracum"])
    declared = {"to": Slot("to", values=[found, typed])}
    stored = [{"name": "to", "values": ["new york", "york", "ely"]}]
    assert stored_variants(stored, declared, TrainingData([dialogues], [], fewest=3)) == [
        {"new york": ["Big Apple"], "york": typed.variants}
    ]
    assert stored_variants(stored, declared, TrainingData([dialogues], []))[0]["new york"] == found.variants


def test_trippys_heads_adapt_the_multiwoz_tracker_to_new_slots(tmp_path):
    logs = write_jsonl(tmp_path / "a.jsonl", toy_dialogues(30))
    model = dialotope.train("tracker", logs, tmp_path / "out", heads="trippy", epochs=3, compact=True)
    assert model.training_record["settings"]["start_from"] == "multiwoz"
    assert (
        dialotope.evaluate_states(write_jsonl(tmp_path / "b.jsonl", toy_dialogues(10, 3)), tmp_path / "out")["slot_f1"]
        > 0.8
    )


def arguments(logs, encoder, folder):
    return [
        "tracker",
        "--data",
        logs,
        "-o",
        folder,
        "--encoder",
        encoder,
        "--epochs",
        4,
        "--precision",
        "no",
        "--set",
        "rank=3",
        "variants=1",
        "calibrate=false",
    ]


def test_a_killed_run_resumes_to_the_same_weights(logs, encoder, tmp_path):
    python(ROOT / "train.py", *arguments(logs, encoder, tmp_path / "whole"))
    command = [ROOT / "train.py", *arguments(logs, encoder, tmp_path / "killed"), "checkpoint_seconds=0.3"]
    with subprocess.Popen([sys.executable, *map(str, command)], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "killed" / RESUME_FILE).exists():
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed" / "config.json").exists()
    with pytest.raises(OSError, match="other data or settings"):
        dialotope.train("tracker", logs, tmp_path / "killed", encoder=encoder, rank=3, precision="no")
    python(*command)
    assert same_weights(tmp_path / "whole", tmp_path / "killed") and not (tmp_path / "killed" / RESUME_FILE).exists()


RANKS = """
import json, os, sys, torch, safetensors.torch, dialotope
from dialotope.cli import main
logs, encoder, tagger, tracker, example, out = sys.argv[1:]
settings = dict(encoder=encoder, epochs=2, rank=3, variants=0, precision="no", batch_size=15)
model = dialotope.train("tracker", logs, f"{out}/model", **settings)
assert torch.distributed.get_world_size() == 2
os.mkdir(own := f"{out}/rank{os.environ['RANK']}")
safetensors.torch.save_model(model, f"{own}/model.safetensors")
results = [list(dialotope.tag(logs, tagger)), list(dialotope.track(logs, tracker)), model.training_record]
json.dump(results, open(f"{out}/results{os.environ['RANK']}.json", "w"))
main(["extract", example, "-o", f"{out}/extracted", "--no-topology"])
"""


def test_two_ranks(logs, encoder, tagger_folder, tracker_folder, tmp_path):
    (tmp_path / "ranks.py").write_text(RANKS)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        launch = [
            "-m",
            "torch.distributed.run",
            "--nproc_per_node",
            2,
            "--master_addr",
            "127.0.0.1",
            "--master_port",
            probe.getsockname()[1],
        ]
    example, env = (
        ROOT / "examples/florist.csv",
        {"ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo" if os.uname().sysname == "Linux" else "lo0"},
    )
    printed = python(
        *launch,
        tmp_path / "ranks.py",
        logs,
        encoder,
        tagger_folder,
        tracker_folder,
        example,
        tmp_path,
        env=env,
        timeout=240,
    )
    tagged, tracked, record = json.loads((tmp_path / "results0.json").read_text())
    assert (tagged, tracked) == (list(dialotope.tag(logs, tagger_folder)), list(dialotope.track(logs, tracker_folder)))
    assert same_weights(tmp_path / "rank0", tmp_path / "rank1")
    assert (record["processes"], record["history"][-1]["examples"]) == (2, 8 * 4)
    dialotope.extract(example, tmp_path / "alone", topology=False)
    assert (tmp_path / "alone/terms.csv").read_bytes() == (tmp_path / "extracted/terms.csv").read_bytes()
    assert printed.count("dialogues  slot") == 1


@pytest.mark.parametrize("kind", ["tagger", "tracker"])
def test_transformers_trainer(kind, request, tmp_path):
    folder = request.getfixturevalue(f"{kind}_folder")
    processor, model = AutoProcessor.from_pretrained(folder), AutoModel.from_pretrained(folder)
    model = type(model)(model.config)
    turns = [dialogue["turns"] for dialogue in toy_dialogues(16)]
    rows = [own[0] for own in turns] if kind == "tagger" else [row for own in turns for row in processor.examples(own)]
    settings = TrainingArguments(
        tmp_path, max_steps=12, learning_rate=2e-3, remove_unused_columns=False, use_cpu=True, disable_tqdm=True
    )
    trainer = Trainer(
        model, settings, data_collator=processor, train_dataset=rows, eval_dataset=rows, processing_class=processor
    )
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.8 * before
    trainer.save_model(tmp_path / "saved")
    assert (
        type(model).from_pretrained(tmp_path / "saved").processor.tokenizer.get_vocab()
        == processor.tokenizer.get_vocab()
    )


def test_a_tagger_starts_from_another(tagger_folder, logs, quick, tmp_path):
    still = quick | {"learning_rate": 1e-9, "head_learning_rate": 1e-9, "epochs": 1, "calibrate": False}
    fresh, adapted = (
        dialotope.train("tagger", logs, tmp_path / str(n), start_from=start, **still).training_record
        for n, start in enumerate([None, str(tagger_folder)])
    )
    assert fresh["validation"]["f1"] < 0.6 and adapted["validation"]["f1"] > 0.9
    assert adapted["settings"]["start_from"] == tagger_folder.name and "variants" not in adapted["settings"]
    with pytest.raises(ValueError, match="same encoder"):
        dialotope.train("tagger", logs, tmp_path / "other", start_from="default", **still)


def test_an_anchor_keeps_word_states_near_the_pretrained_ones(logs, quick, encoder, tmp_path):
    def likeness(anchor):
        model = dialotope.train("tagger", logs, tmp_path / str(anchor), anchor=anchor, epochs=4, invent=0, **quick)
        inputs = model.processor("i need a train to ely")
        before = AutoModel.from_pretrained(encoder)(inputs["input_ids"])[0][:, 1:-1]
        return torch.cosine_similarity(model(**inputs, output_word_states=True).word_states, before, dim=-1).mean()

    assert likeness(0) + 0.05 < likeness(3)


def test_calibration_recovers_the_curve_that_made_the_data():
    rng = np.random.default_rng(0)
    logits = rng.uniform(-4, 12, 20_000)
    right = rng.random(len(logits)) < 0.8 * expit(0.6 * logits - 0.5)
    found = platt([Candidate("", probability, hit) for probability, hit in zip(expit(logits), right)])
    assert found == pytest.approx([0.6, -0.5, 0.8], abs=0.08)
