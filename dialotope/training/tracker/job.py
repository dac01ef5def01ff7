"""Training a `CpmBertForStateTracking`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...datasets_scripts.dialogue import Dialogue
from ...metrics.joint_goal_accuracy.state_scores import joint_goal_accuracy
from ...modeling.auto import CpmBertConfig, StateTrackingPipeline
from ...modeling.checkpoint import locate
from ...modeling.polytope import ConvexPolytope
from ...runtime.processes import shared_map
from ..data import TrainingData
from ..loop import Job
from ..settings import MINILM, Settings
from .general import plan_general
from .plan import SMALL, collate, row_length, user_turns
from .slots import infer_slots
from .trippy import plan_trippy

_OF_TRIPPY = {"slot_attention", "state_in_input", "value_classes", "clear_slots", "source_weight", "map_values"}
_OF_THE_POLYTOPE = {"cpm_coefficients", "cpm_attention", "rank"}


def score_states(predictions: Sequence[Sequence[Any]], dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    """Scores the user turns that have a gold state."""
    guesses, golds = [], []
    for states, dialogue in zip(predictions, dialogues, strict=True):
        labels = [turn.state for _, turn in dialogue.user_turns()]
        guesses.append([state for state, label in zip(states, labels, strict=True) if label is not None])
        golds.append([label for label in labels if label is not None])
    return joint_goal_accuracy(guesses, golds)


def _heads(data: TrainingData, settings: Settings) -> str:
    """Unless a setting says otherwise, small data adapts the general tracker, and large data trains TripPy's heads."""
    if "heads" in settings.model:
        return settings.model["heads"]
    if settings.start_from not in (None, "auto"):
        return CpmBertConfig.from_pretrained(locate(str(settings.start_from))).heads
    own_design = settings.encoder != MINILM or settings.model.keys() & (_OF_TRIPPY | _OF_THE_POLYTOPE)
    return "general" if settings.start_from and user_turns(data) < SMALL and not own_design else "trippy"


class TrackerTraining:
    def __init__(self, data: TrainingData, settings: Settings, polytope: ConvexPolytope | None = None) -> None:
        labelled = infer_slots(data.dialogues, settings.schema, settings.model.get("map_values", True))
        heads = CpmBertConfig(heads=_heads(data, settings)).heads  # which checks the name
        plan = (plan_general if heads == "general" else plan_trippy)(data, settings, labelled, polytope)
        self.model, self.settings, self._biases = plan.model, plan.settings, plan.biases
        self.held = data.validation_sample(settings.validation_examples)
        processor = self.model.processor
        held_rows = [row for dialogue in self.held for row in processor.examples(dialogue.to_json()["turns"])]
        batches = partial(collate, processor, settings.word_dropout)
        self.job = Job(self.model, plan.rows, plan.weights, row_length, batches, held_rows, self._score)

    def _pipeline(self) -> StateTrackingPipeline:
        return StateTrackingPipeline(self.model, device=self.model.device)

    def _score(self) -> dict[str, float]:
        scores = score_states(shared_map(self._pipeline(), [dialogue.messages() for dialogue in self.held]), self.held)
        return {name: scores[name] for name in ("jga", "last_turn_jga", "slot_f1")}

    def finish(self) -> dict[str, float]:
        """Raises one action's bias after another for as long as slot F1, which is steadier than JGA, gains."""
        best = self._score()
        if not self.settings.calibrate:
            return best
        bias = self.model.config.action_bias
        for action, values in self._biases.items():
            for value in values:
                before = bias.get(action, 0.0)
                bias[action] = value
                scores = self._score()
                if scores["slot_f1"] <= best["slot_f1"]:
                    bias[action] = before
                    break
                best = scores
        return best
