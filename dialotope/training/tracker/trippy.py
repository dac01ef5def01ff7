"""Prepares the training of TripPy's heads, whose slots are those of the labels."""

from typing import Any

import numpy as np

from ...modeling.auto import CpmBertForStateTracking
from ...modeling.devices import chosen_device
from ...modeling.polytope import ConvexPolytope
from ..data import TrainingData
from ..settings import MINILM, Settings
from ..weights import adopt
from .plan import MISTAKES, SMALL, Plan, new_tracker, user_turns, variants_of
from .slots import stored_slots

_BIASES = {"none": (-0.5, -1.0, -1.5, -2.0), "inform": (0.5, 1.0, 1.5, 2.0), "dontcare": (0.5, 1.0, 1.5, 2.0)}


def _adopt(model: CpmBertForStateTracking, source: CpmBertForStateTracking) -> None:
    """Copies what another tracker knows of dialogue in general: all that depends on neither slots nor polytope."""
    general = ("encoder.", "segments.", "shared_actions.", "pooling.read.", "pooling.own.", "pooling.norm.")
    adopt(model, source, wanted=lambda name: name.startswith(general) and "_gate." not in name)
    own = model.state_dict()
    pointers = source.pointers.weight.detach().unflatten(0, (2, -1))  # the shared pointer, then each slot's
    own["pointers.weight"].unflatten(0, (2, -1))[:, 0] = pointers[:, 0] + pointers[:, 1:].mean(1)


def plan_trippy(
    data: TrainingData, settings: Settings, labelled: list[dict[str, Any]], polytope: ConvexPolytope | None
) -> Plan:
    config = settings.model | {"slots": stored_slots(labelled, data, settings.schema), "heads": "trippy"}
    model = new_tracker(settings.encoder, config, data, settings.seed, polytope)
    turns, processor = user_turns(data), model.processor
    copies = min(8, SMALL // turns) if settings.variants is None else settings.variants
    mistakes = settings.mistakes
    if mistakes is None:
        mistakes = MISTAKES if turns < SMALL else 0.0
    vary = variants_of(labelled, processor, mistakes, settings.seed)
    dialogues = data.dialogues + [vary.with_other_values(dialogue) for dialogue in data.dialogues * copies]
    rows = [row for d in dialogues for row in processor.examples(d.to_json()["turns"], vary.with_mistake)]

    start = settings.start_from
    if start == "auto":
        start = "multiwoz" if settings.encoder == MINILM and turns < SMALL else None
    if start:
        _adopt(model, CpmBertForStateTracking.from_pretrained(start))

    on_gpu = chosen_device().type == "cuda"
    per_epoch = min(len(rows), settings.examples_per_epoch or (turns if on_gpu else min(turns, 20_000)))
    epochs = 6 if on_gpu and per_epoch > 2000 else int(np.clip(round(22_000 / per_epoch), 4, 30))
    settings = settings.updated(
        start_from=start,
        variants=copies,
        mistakes=mistakes,
        examples_per_epoch=per_epoch,
        batch_size=settings.batch_size or (64 if on_gpu and per_epoch > 20_000 else 16),
        epochs=settings.epochs or epochs,
    )
    return Plan(model, settings, rows, [1.0 if row["updates"] else 0.5 for row in rows], _BIASES)
