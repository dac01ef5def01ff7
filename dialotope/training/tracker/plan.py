"""What the training of either kind of heads starts from."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from transformers import AutoTokenizer

from ...datasets_scripts.dialogue import turn_pairs
from ...modeling.auto import CpmBertForStateTracking, TrackerProcessor
from ...modeling.general_rows import Part
from ...modeling.polytope import ConvexPolytope
from ...modeling.resources import public_model
from ...modeling.value_labels import SlotLabels
from ..data import TrainingData
from ..invention import invented_values, whole_words
from ..loop import Batch, Row
from ..settings import Settings
from ..word_dropout import hide_pieces
from .variants import DialogueVariants

SMALL = 25_000  # user turns; less data gets a warm start, made-up variants and mistakes to repair
MISTAKES = 0.15  # the share of turns that then start from a state with one


class Plan(NamedTuple):
    model: CpmBertForStateTracking
    settings: Settings  # with all that was left to choose filled in
    rows: Sequence[Row]
    weights: Sequence[float]
    biases: Mapping[str, Sequence[float]]  # for each action, those to try afterwards


def user_turns(data: TrainingData) -> int:
    return sum(len(dialogue.user_turns()) for dialogue in data.dialogues)


def new_tracker(
    encoder: str, config: Mapping[str, Any], data: TrainingData, seed: int, polytope: ConvexPolytope | None
) -> CpmBertForStateTracking:
    """If its attention needs a polytope, that is the one given, or a feature dataset's, or one fitted to the data."""
    config = {"cpm_within_utterance": True} | {name: value for name, value in config.items() if name != "map_values"}
    if not (config.get("cpm_coefficients", True) or config.get("cpm_attention", True)):
        return CpmBertForStateTracking.from_encoder(encoder, **config)
    tokenizer = AutoTokenizer.from_pretrained(public_model(encoder))
    if polytope is None and data.store:
        polytope = data.store.polytope(tokenizer, config.get("rank"))
    if polytope is None:
        texts = (map(" ".join, turn_pairs(dialogue)) for dialogue in (*data.dialogues, *data.validation))
        polytope = ConvexPolytope(config.get("rank"), tokenizer, seed).fit_dialogues(texts, data.fewest)
    model = CpmBertForStateTracking.from_encoder(encoder, **config | {"rank": polytope.rank})
    model.processor.polytope = polytope
    return model


def variants_of(
    labelled: list[dict[str, Any]], processor: TrackerProcessor, mistakes: float, seed: int
) -> DialogueVariants:
    """They draw on all labelled values, even those that the checkpoint will not hold."""
    invented = invented_values(whole_words(processor.tokenizer), seed)
    return DialogueVariants(list(map(SlotLabels.from_config, labelled)), invented, mistakes, seed)


def row_length(row: Row) -> int:
    return len(row["tokens"] if "tokens" in row else row["input_ids"])


def collate(processor: TrackerProcessor, word_dropout: float, rows: Sequence[Row], rng: random.Random) -> Batch:
    batch = processor.collate(rows)
    if processor.config.heads == "general":
        spoken = (batch["run_ids"] > 0) & (batch["mark_ids"][..., 0] <= Part.SYSTEM_OLDER)
    else:
        spoken = batch["segment_ids"] > 0
    batch["input_ids"] = hide_pieces(batch["input_ids"], spoken, word_dropout, processor.pieces.mask, rng)
    return batch
