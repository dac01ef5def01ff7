"""The general tracker's training: stages, each of which starts from the one before and draws new rows."""

import copy
import random
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from torch import nn
from transformers import set_seed

from dialotope import CpmBertForStateTracking
from dialotope.training.loop import Job, fit
from dialotope.training.resume import RESUME_FILE
from dialotope.training.settings import Settings
from dialotope.training.tracker.lessons import RowMaker
from dialotope.training.tracker.plan import collate, row_length

from .. import tracking_chats, written_chats
from ..runs import Trained, code_of, kept_model, run_path
from . import mixture, sources, traps, wordings
from .mixture import TEMPLATED, WRITTEN, mixed_rows

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
_VALIDATION_ROWS = 200
_SETTINGS = Settings(ENCODER, epochs=1, batch_size=16, averaging=0.06, word_dropout=0.015, checkpoint_seconds=300)
# Shares among the corpora. SGD alone has offers, long dialogues and several services in any amount.
_CORPORA = {
    "sgd": 48,
    "star": 13,
    "multiwoz-2.1": 8,
    "hr_multiwoz": 1,
    "risawoz_en": 0.5,
    "bfcl": 2,
    "seal_tools": 4,
    "acebench": 1.5,
    "taskmaster3": 2,
    "taskmaster4": 1,
    "snips": 4,
    "restaurant8k": 2.5,
    "hwu64": 2,
    "multidogo": 3.5,
    "mindmeld": 3,
    "topv2": 2.5,
    "luis_skills": 1.5,
}


class Stage(NamedTuple):
    rows: int
    templated: float  # the share of rows from made-up chats of each sort
    written: float
    learning_rate: float
    head_learning_rate: float
    warmup: float
    sgd: float = 1.0  # times its usual share among the corpora
    star: float = 1.0
    rivalled: float = 0.2  # the share of rows whose schema gains domains that the dialogue does not use
    kept: float = 0.0  # the share of its starting weights in its result, which steadies a short stage

    def shares(self) -> dict[str, float]:
        corpora = _CORPORA | {"sgd": self.sgd * _CORPORA["sgd"], "star": self.star * _CORPORA["star"]}
        rest = (1 - self.templated - self.written) / sum(corpora.values())
        shares = {TEMPLATED: self.templated, WRITTEN: self.written}
        shares |= {name: rest * share for name, share in corpora.items()}
        return {name: share for name, share in shares.items() if share}


STAGES = (
    Stage(16_000, templated=0, written=0, learning_rate=2e-4, head_learning_rate=1e-3, warmup=0.1),
    Stage(32_000, templated=0.36, written=0, learning_rate=1.8e-4, head_learning_rate=7e-4, warmup=0.04),
    Stage(24_000, templated=0.24, written=0.22, learning_rate=1.7e-4, head_learning_rate=6e-4, warmup=0.04),
    Stage(30_000, templated=0.08, written=0.36, learning_rate=1.4e-4, head_learning_rate=4e-4, warmup=0.03, sgd=2),
    Stage(15_000, templated=0.05, written=0.33, learning_rate=1.4e-4, head_learning_rate=4e-4, warmup=0.03, star=1.8),
    Stage(52_000, templated=0.03, written=0.56, learning_rate=1.2e-4, head_learning_rate=4e-4, warmup=0.02, star=1.8),
    Stage(80_000, 0.02, 0.55, 9e-5, head_learning_rate=4e-4, warmup=0.02, star=1.8, rivalled=0.35, kept=0.35),
)


def new_model(encoder: str = ENCODER) -> CpmBertForStateTracking:
    settings: dict[str, Any] = {"heads": "general", "cpm_coefficients": False, "cpm_attention": False}
    return CpmBertForStateTracking.from_encoder(encoder, shareable=True, **settings)


def train_stage(model: CpmBertForStateTracking, stage: Stage, seed: int, folder: Path) -> Trained:
    for module in model.modules():
        if isinstance(module, nn.Dropout):  # few rows are seen twice, and on a CPU it costs time
            module.p = 0.0
    processor = model.processor
    make_row = RowMaker(processor.pieces, processor.positions, model.config.context_length, usual_slots=6)
    by_source = mixed_rows(stage.shares(), stage.rows, stage.rivalled, make_row, seed)
    rows = [row for own in by_source.values() for row in own]
    random.Random(0).shuffle(rows)
    held, rows = rows[:_VALIDATION_ROWS], rows[_VALIDATION_ROWS:]

    rates = {name: getattr(stage, name) for name in ("learning_rate", "head_learning_rate", "warmup")}
    settings = _SETTINGS.updated(examples_per_epoch=len(rows), monitor="loss", **rates)
    batches = partial(collate, processor, settings.word_dropout)
    job = Job(model, rows, [1.0] * len(rows), row_length, batches, held, score=dict, fingerprint=folder.name)
    start = copy.deepcopy(model.state_dict())
    record = fit(job, settings, folder / RESUME_FILE)
    model.load_state_dict({name: end.lerp(start[name].to(end), stage.kept) for name, end in model.state_dict().items()})
    return model, record | {"rows": {name: len(own) for name, own in by_source.items()}, "stage": stage._asdict()}


def trained() -> list[Path]:
    """The folder of each stage, which is trained if it is not there yet."""
    folders: list[Path] = []
    recipe = [code_of(module) for module in (mixture, sources, traps, wordings, tracking_chats, written_chats)]
    for seed, stage in enumerate(STAGES, 1):
        set_seed(0)
        start = partial(CpmBertForStateTracking.from_pretrained, folders[-1]) if folders else new_model

        def train(folder: Path, start: Any = start, stage: Stage = stage, seed: int = seed) -> Trained:
            return train_stage(start(), stage, seed, folder)

        folders.append(kept_model(run_path("general", recipe, _CORPORA, STAGES[:seed]), train))
    return folders
