"""The general tracker's recipe, briefly, on encoders of three sizes: python -m benchmarks.accuracy.tracking_trials

Each learns from the same rows and is scored on the dev sets, to see what a larger encoder or teacher would bring.
"""

import time

from transformers import set_seed

from recipes.general.held_out import general_tracker, held_out, sample, scores, tracked
from recipes.general.sources import Lesson
from recipes.general.training import ENCODER, Stage, new_model, train_stage
from recipes.runs import run_path

from ..record import record
from . import conversations

_RATES = {"google-bert/bert-base-uncased": 1e-4, ENCODER: 2e-4, "sentence-transformers/all-MiniLM-L6-v2": 2e-4}
_STAGE = Stage(4800, templated=0, written=0.6, learning_rate=0, head_learning_rate=1e-3, warmup=0.1, rivalled=0)
_DIALOGUES = 40


def _figures(encoder: str, tests: dict[str, list[Lesson]]) -> dict[str, float]:
    set_seed(0)
    stage = _STAGE._replace(learning_rate=_RATES[encoder])
    folder = run_path("general-trial", encoder, stage)
    folder.mkdir(parents=True, exist_ok=True)
    model, run = train_stage(new_model(encoder), stage, seed=1, folder=folder)
    tracker, started = general_tracker(model.eval()), time.process_time()
    found = {name: scores(list(tracked(tracker, lessons))) for name, lessons in tests.items()}
    seconds = time.process_time() - started
    figures = {f"slot F1 on {name}": own["slot_f1"] for name, own in found.items()}
    turns = sum(own["turns"] for own in found.values())
    return figures | {
        "loss": run["history"][-1]["loss"],
        "minutes": run["seconds"] / 60,
        "turns a second": turns / seconds,
    }


if __name__ == "__main__":
    dev = {name: sample(held_out(name, "dev"), _DIALOGUES) for name in ("sgd-single", "star")}
    dev["conversations"] = [Lesson(schema.slots, dialogue) for _, schema, dialogue in conversations.load("dev")]
    results = {encoder: _figures(encoder, dev) for encoder in _RATES}
    record("tracking-trials", results, stage=_STAGE._asdict(), learning_rates=_RATES, dialogues=_DIALOGUES)
