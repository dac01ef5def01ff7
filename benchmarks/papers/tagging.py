"""Trains one of the first paper's taggers, and tags whole corpora with it.

Both work on rows that are made once in a process. Through the pipeline, setting up and tagging took a third of a run.
"""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import set_seed

from dialotope import TopologicalTagger, WordTopology
from dialotope.modeling.configuration_tagger import TOPOLOGICAL
from dialotope.modeling.inference import chunks
from dialotope.modeling.resources import has_bf16
from dialotope.training.batches import Row
from dialotope.training.loop import Job, fit
from dialotope.training.resume import RESUME_FILE
from dialotope.training.settings import Settings

from .routes import Route
from .term_data import Gold

_STRANGERS = 3000
_COMMON = 1000  # words of English, which are no strangers
_TAGGED_AT_ONCE = 128


def new_job(
    settings: Settings,
    route: Route,
    train: Gold,
    dev: Gold,
    topology: WordTopology,
    mlm_scores: dict[str, float] | None = None,
) -> Job:
    set_seed(settings.seed)
    (branch,) = settings.model["branches"]
    model = TopologicalTagger.from_encoder(settings.encoder if branch == "encoder" else None, **settings.model)
    processor = model.processor
    processor.topology, processor.mlm_scores = topology, mlm_scores
    held = Gold(dev.shuffled(0)[: settings.validation_examples])

    strangers: list[str] = []
    if route.terms_replaced or route.others_replaced:
        # Only the corpus's own words have an MLM score.
        uncommon = topology.vocabulary[_COMMON:] if mlm_scores is None else sorted(mlm_scores)
        strangers = random.Random(0).sample(uncommon, min(_STRANGERS, len(uncommon)))
    _compute_features(model, [*train.counts, *held.counts, *strangers])
    if settings.standardise:
        model.fit_scaling(processor.collate([{"words": list(train.counts)}]))
    rows = route.training_rows(train.rows, strangers, settings.seed)
    return Job(
        model=model,
        rows=rows,
        weights=np.ones(len(rows)),
        length=_length,
        collate=partial(route.collate, processor),
        validation_rows=held.rows,
        score=dict,  # the paper stops by the loss alone
    )


def train_job(job: Job, settings: Settings, folder: Path) -> dict[str, Any]:
    record = fit(job, settings, folder / RESUME_FILE)
    kept = {name: record[name] for name in ("history", "best_epoch", "steps", "precision")}
    return kept | {"examples": len(job.rows)}


@torch.inference_mode()
def tag_probabilities(model: TopologicalTagger, test: Gold) -> NDArray[np.float32]:
    """(words, 3): O, B and I for each of the test's words."""
    _compute_features(model, list(test.counts))
    probabilities = np.empty((len(test.words), 3), np.float32)
    by_length = np.argsort(np.diff(test.bounds), kind="stable")
    with torch.autocast(model.device.type, torch.bfloat16, enabled=has_bf16(model.device)):
        for turns in chunks(by_length, _TAGGED_AT_ONCE):
            unlabelled = [{name: test.rows[turn][name] for name in ("words", "joined")} for turn in turns]
            batch = model.processor.collate(unlabelled)
            logits = model(**{name: values.to(model.device) for name, values in batch.items()}).logits
            is_word = batch["word_mask"].numpy() > 0
            places = test.bounds[turns][:, None] + np.arange(is_word.shape[1])
            probabilities[places[is_word]] = logits.exp().cpu().numpy()[is_word]
    return probabilities


def _compute_features(model: TopologicalTagger, words: Sequence[str]) -> None:
    if model.config.features() & set(TOPOLOGICAL):
        model.processor.keep_words(sorted(set(words)))


def _length(row: Row) -> int:
    return len(row["words"])
