"""The second paper's comparison, ablations and ranks, with learning curves, on one domain and a shallow encoder."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import torch

from dialotope import CpmBertForStateTracking, pipeline
from dialotope.modeling.cpm_attention import Gate
from dialotope.modeling.polytope import RANK
from dialotope.training.run import fingerprint, run_training
from dialotope.training.settings import MINILM, Settings, preset
from dialotope.training.tracker.job import score_states
from recipes.corpora import training_data
from recipes.runs import run_path

from .queue import SEEDS, Figures, Run
from .state_data import DOMAIN, LAYERS, VERSIONS, openings, polytope, shallow_encoder

PAPER = preset("tracker", "paper").updated(heads="trippy")
SHALLOW = PAPER.updated(
    encoder=MINILM,
    context_length=48,
    dropout=0.1,
    freeze_embeddings=True,
    learning_rate=4e-4,
    head_learning_rate=2e-3,
    batch_size=16,
    validation_examples=400,
    patience=30,  # the rate decays to zero, so every run goes to its end
)
EPOCHS = {5: 24, 20: 14, 100: 8}  # for each share of the training dialogues, in per cent
MAIN = {"baseline": {"cpm_coefficients": False, "cpm_attention": False}, "cpm": {}}
ABLATIONS = {
    "attention": {"cpm_coefficients": False},
    "coefficients": {"cpm_attention": False},
    **{f"rank{rank}": {"rank": rank} for rank in (10, 25, 50)},
}
_TURNS, _TEST_TURNS = 10_000, 4000  # about; for costs alone


def _gate_sizes(model: CpmBertForStateTracking) -> list[float]:
    """The root mean square of each gate's V, which starts at zero."""
    gates = (module for module in model.modules() if isinstance(module, Gate))
    return [torch.sqrt(gate.v.square().mean()).item() for gate in gates]


def _test_scores(model: CpmBertForStateTracking) -> Figures:
    tracker = pipeline("state-tracking", model)
    tests = {}
    for version in VERSIONS:
        gold = openings("test", version)
        scores = score_states(tracker([dialogue.messages() for dialogue in gold]), gold)
        tests[version] = {name: scores[name] for name in ("jga", "last_turn_jga", "slot_f1")}
        tests[version]["turns"] = sum(len(dialogue.user_turns()) for dialogue in gold)
    return tests


def _run(name: str, settings: Settings, share: int) -> Figures:
    whole = openings("train")
    sample = random.Random(settings.seed).sample(whole, len(whole) * share // 100)
    data = training_data({"multiwoz-2.1": sample}, openings("dev"))
    settings = settings.updated(encoder=shallow_encoder())
    work = run_path(name, fingerprint(data, settings))
    model, record = run_training("tracker", data, settings, work, polytope=polytope(settings.model.get("rank", RANK)))
    tests = _test_scores(model)
    shutil.rmtree(work, ignore_errors=True)
    return {
        "tests": tests,
        "training turns": record["examples"],
        "gates": _gate_sizes(model),
        "best epoch": record["best_epoch"],
        "history": record["history"],
    }


def _seeds(share: int, variants: dict[str, dict[str, int]]) -> Iterator[Run]:
    base = SHALLOW.updated(epochs=EPOCHS[share])
    per_epoch = _TURNS * share / 100 + base.validation_examples * 2 / 3
    load = {"shallow tracker": base.epochs * per_epoch + _TEST_TURNS / 4}
    subset = {"share": share, "domain": DOMAIN, "layers": LAYERS}
    for seed in SEEDS:
        for variant, changes in variants.items():
            name = f"states-{share}-{variant}-{seed}"
            settings = base.updated(**changes, seed=seed)
            yield Run(name, partial(_run, name, settings, share), asdict(settings) | subset, load)


def runs() -> Iterator[Run]:
    for share in EPOCHS:
        yield from _seeds(share, MAIN)
    yield from _seeds(min(EPOCHS), ABLATIONS)
