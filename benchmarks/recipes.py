"""How the shipped models are trained, and the same recipes with corpora or domains left out."""

import json
from pathlib import Path

from dialotope import Dialogue
from dialotope.datasets_scripts.labels import domains
from dialotope.hub_cards.files import RECORD_FILE
from dialotope.training.run import forget_run, run_training
from dialotope.training.settings import preset

from .corpora import HUMAN_WRITTEN, corpus, training_data
from .experiments.states import train_tracker

RUNS = Path("runs/models")
TAGGER = preset("tagger", "default").updated(
    branches=["encoder", "image"],
    epochs=4,
    examples_per_epoch=90_000,
    batch_size=192,
    learning_rate=2e-4,
    calibrate=False,
    validation_examples=1500,
)
TRACKER = preset("tracker", "default").updated(epochs=6, examples_per_epoch=42_000, batch_size=96, learning_rate=3e-4)
# What the two ontology folds never see: whole corpora, and domains of SGD.
FOLDS = {
    "fold-dev": ("hwu64", "restaurant8k", "Buses", "Homes", "Banks", "Media"),
    "fold-test": ("snips", "multidogo", "RentalCars", "Services", "Events"),
}
LEFT_OUT = {"default": (), **{f"without-{name}": (name,) for name in HUMAN_WRITTEN}, **FOLDS}


def training_parts(left_out: tuple[str, ...]) -> dict[str, list[Dialogue]]:
    parts = {name: corpus(name, "train") for name in ("multiwoz-2.1", "sgd", *HUMAN_WRITTEN) if name not in left_out}
    return parts | {"sgd": without_domains(parts["sgd"], left_out)}


def without_domains(dialogues: list[Dialogue], left_out: tuple[str, ...]) -> list[Dialogue]:
    return [d for d in dialogues if not any(domain.split("_")[0] in left_out for domain in domains(d))]


def trained(name: str) -> Path:
    """The folder of "multiwoz" or of a tagger in LEFT_OUT, which is trained if it is not there yet."""
    folder = RUNS / name
    if not (folder / RECORD_FILE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        if name == "multiwoz":
            model, record = train_tracker(TRACKER, folder)
        else:
            data = training_data(training_parts(LEFT_OUT[name]), without_domains(corpus("sgd", "dev"), LEFT_OUT[name]))
            model, record = run_training(
                "tagger", data, TAGGER.updated(**{"branches": ["encoder"]} if name in FOLDS else {}), folder
            )
        model.save_compact(folder)
        (folder / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n")
        forget_run(folder)
    return folder
