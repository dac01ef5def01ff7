"""Tiny models made in memory, and a runner for the command line."""

import json
import os
import random
import string
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")

from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "florist.csv"
TOWNS = "ely leeds york hull bath derby luton poole truro wells ripon dover crewe epsom".split()
DAYS = ["monday", "tuesday", "friday"]
WORDS = [
    *TOWNS,
    *DAYS,
    *"a train to from on i need please which day where thanks ok how about the go".split(),
]


def toy_dialogues(count, seed=0):
    """Labelled dialogues about trains, with a user's span, an accepted offer and a turn that changes nothing."""
    rng, dialogues = random.Random(seed), []
    for number in range(count):
        (goal, origin), day = rng.sample(TOWNS, 2), rng.choice(DAYS)
        lead = rng.choice(["i need a train to ", "a train to ", "please go to "])
        states = [{"train-to": goal}, {"train-to": goal, "train-from": origin}]
        states.append(states[1] | {"train-day": day})
        turns = [
            {
                "speaker": "user",
                "text": lead + goal,
                "state": states[0],
                "spans": [{"start": len(lead), "end": len(lead + goal), "slot": "train-to"}],
            },
            {"speaker": "system", "text": f"how about from {origin} ?"},
            {"speaker": "user", "text": "ok", "state": states[1]},
            {"speaker": "system", "text": "which day ?"},
            {"speaker": "user", "text": f"on {day} please", "state": states[2]},
            {"speaker": "user", "text": "thanks", "state": states[2]},
        ]
        dialogues.append({"id": f"d{number}", "turns": turns})
    return dialogues


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def python(*arguments, env=None, **kwargs):
    """Runs a fresh interpreter, and returns what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, env=os.environ | (env or {}), **kwargs
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its status, standard output and standard error."""
    from dialotope.cli import main

    def run(*arguments):
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


def make_encoder(folder):
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *letters, *(f"##{c}" for c in letters), *".,?:'&"]
    tokenizer = BertTokenizer({piece: index for index, piece in enumerate(dict.fromkeys(pieces))})
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    BertForMaskedLM(
        BertConfig(vocab_size=len(tokenizer), max_position_embeddings=256, initializer_range=0.1, **sizes)
    ).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A random two-layer BERT with a masked-word head, which serves as encoder, embedder and MLM."""
    return make_encoder(tmp_path_factory.mktemp("models") / "tiny-bert")


@pytest.fixture(scope="session")
def small_topology(encoder):
    from dialotope import WordTopology

    rng = random.Random(0)
    return WordTopology(WORDS + ["".join(rng.choices(string.ascii_lowercase, k=4)) for _ in range(150)], encoder)


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("logs") / "trains.jsonl", toy_dialogues(80))


@pytest.fixture(scope="session")
def quick(encoder):
    """Settings under which the tiny encoder learns the toy dialogues in seconds."""
    return {
        "encoder": encoder,
        "learning_rate": 3e-3,
        "head_learning_rate": 3e-3,
        "precision": "no",
        "freeze_embeddings": False,
    }


@pytest.fixture(scope="session")
def tagger_folder(tmp_path_factory, logs, quick, small_topology):
    import dialotope

    folder = tmp_path_factory.mktemp("tagger")
    changes = {"branches": ["encoder", "codensity+wasserstein"], "epochs": 12, "invent": 0, "num_layers": 1}
    dialotope.train("tagger", logs, folder, features={"topology": small_topology}, **quick, **changes)
    return folder


@pytest.fixture(scope="session")
def tracker_folder(tmp_path_factory, logs, quick):
    import dialotope

    folder = tmp_path_factory.mktemp("tracker")
    dialotope.train("tracker", logs, folder, epochs=14, rank=4, variants=0, word_dropout=0, **quick)
    return folder


@pytest.fixture(scope="session")
def tagger():
    import dialotope

    return dialotope.pipeline("term-extraction")


@pytest.fixture(scope="session")
def tracker():
    import dialotope

    return dialotope.pipeline("state-tracking", "multiwoz")
