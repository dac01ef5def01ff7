"""Prepares the training of general heads, which by default adapts the shipped tracker."""

from dataclasses import replace
from typing import Any

from ...datasets_scripts.dialogue import Dialogue
from ...datasets_scripts.labels import split_slot
from ...modeling.auto import CpmBertForStateTracking
from ...modeling.devices import chosen_device
from ...modeling.general_slots import SlotText
from ...modeling.polytope import ConvexPolytope
from ...modeling.processing_tracker import DESCRIBING
from ...modeling.schema import Ontology, Slot, Value
from ...modeling.value_labels import SlotLabels
from ...modeling.values import LIST_SEPARATOR
from ..data import TrainingData
from ..settings import MINILM, Settings
from ..weights import adopt
from .lessons import LazyRows, RowMaker, steps_of
from .plan import MISTAKES, Plan, new_tracker, user_turns, variants_of
from .slots import stored_slots, stored_variants

_BIASES = {"keep": (-0.7, -1.4)}
_ADAPTING_RATE = 0.5  # of the learning rates, for a model that can already track
_UNCHANGED = 0.5  # the weight of a turn that changes nothing, where one that does has 1
_ROWS_FOR_EACH_TURN, _FEWEST_ROWS, _MOST_ROWS = 8, 400, 12_000  # over a whole run on a CPU


def _own_slots(data: TrainingData, settings: Settings, labelled: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The labels' slots as the schema describes them, and the schema's others, which need no labels."""
    declared = {slot.name: slot for slot in Ontology.load(settings.schema).slots} if settings.schema else {}
    states = [turn.state or {} for dialogue in data.dialogues for turn in dialogue.turns]
    lists = {name for state in states for name, value in state.items() if LIST_SEPARATOR in value}
    named = {fields["name"] for fields in labelled}
    unlabelled = [
        SlotLabels(replace(slot, values=[Value(value.text) for value in slot.values]), closed=slot.closed).to_config()
        for name, slot in declared.items()
        if name not in named
    ]
    stored = stored_slots(labelled + unlabelled, data, settings.schema)
    slots = []
    for fields, variants in zip(stored, stored_variants(stored, declared, data)):
        name = fields["name"]
        slot = declared.get(name) or Slot(name, split_slot(name)[0], multiple=name in lists)
        described = {field: getattr(slot, field) for field in DESCRIBING}
        slots.append(fields | described | {"variants": variants})
    return slots


def _without_spans(dialogue: Dialogue) -> Dialogue:
    return replace(dialogue, turns=[replace(turn, spans=None) for turn in dialogue.turns])


def plan_general(
    data: TrainingData, settings: Settings, labelled: list[dict[str, Any]], polytope: ConvexPolytope | None
) -> Plan:
    start = settings.start_from
    if start == "auto":
        start = "general" if settings.encoder == MINILM else None
    source = CpmBertForStateTracking.from_pretrained(start) if start else None
    if source and source.config.heads != "general":
        raise ValueError(f"{start} has TripPy's heads, so general heads cannot start from it")
    config: dict[str, Any] = {"cpm_coefficients": False, "cpm_attention": False}
    config |= {"calibration": source.config.calibration} if source else {}
    config |= settings.model | {"heads": "general", "slots": _own_slots(data, settings, labelled)}
    encoder = source.config.base_model if source and settings.encoder == MINILM else settings.encoder
    model = new_tracker(str(encoder), config, data, settings.seed, polytope)
    if source:
        adopt(model, source, wanted=lambda name: "_gate." not in name)

    processor, turns = model.processor, user_turns(data)
    budget = max(_FEWEST_ROWS, min(_ROWS_FOR_EACH_TURN * turns, _MOST_ROWS))
    if chosen_device().type == "cuda":
        budget = max(budget, 3 * turns)
    copies = min(_ROWS_FOR_EACH_TURN, budget // turns) if settings.variants is None else settings.variants
    mistakes = MISTAKES if settings.mistakes is None else settings.mistakes
    vary = variants_of(labelled, processor, mistakes, settings.seed)
    varied = [_without_spans(vary.with_other_values(dialogue)) for dialogue in data.dialogues * copies]

    slots = list(map(SlotText, processor.slots))
    domain_of = {slot.name: slot.domain for slot in slots}
    steps = [step for dialogue in data.dialogues + varied for step in steps_of(dialogue, domain_of)]
    make_row = RowMaker(processor.pieces, processor.positions, model.config.context_length, mistakes, chat_noise=0.15)
    domains = len(set(domain_of.values()))
    weights = [1.0 if step.changes else _UNCHANGED / domains for step in steps]

    epochs = settings.epochs or 2
    rate = _ADAPTING_RATE if source else 1.0
    settings = settings.updated(
        start_from=start,
        variants=copies,
        mistakes=mistakes,
        epochs=epochs,
        examples_per_epoch=min(len(steps), settings.examples_per_epoch or budget // 2),
        batch_size=settings.batch_size or (8 if budget < 5000 else 16),
        learning_rate=rate * settings.learning_rate,
        head_learning_rate=rate * settings.head_learning_rate,
    )
    return Plan(model, settings, LazyRows(steps, slots, make_row, settings.seed), weights, _BIASES)
