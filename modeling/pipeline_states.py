"""The `state-tracking` pipeline: whole dialogues in batches, or a live one turn by turn."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple, Protocol, Self

from torch import Tensor

from .conversation import Conversation, Reading, Said, Tracker
from .general_tracking import GeneralTracking
from .inference import chunks, equal_batches, mixed_batches, run_batches
from .modeling_tracker import CpmBertForStateTracking
from .moments import moment
from .pipeline_base import WholeBatchPipeline
from .processing_tracker import TrackerProcessor
from .schema import Ontology, SchemaSource, Slot
from .steps import Memory, Outcome, Turns, Utterance, side_and_text
from .trippy_decoding import TripPyTracking

_DIALOGUES_AT_ONCE = 512
_PAD_TO = 8  # a row's padding depends on its own length alone, so its result does not depend on its batch


class Tracking(Protocol):
    """What depends on a model's heads. A step is laid out as rows, each row is read, and the readings are weighed."""

    slots: list[Slot]

    def layouts(self, memory: Memory, user: Utterance) -> Sequence[Any]: ...

    def read(self, layouts: Sequence[Any], inputs: Mapping[str, Tensor], output: Mapping[str, Tensor]) -> list[Any]: ...

    def decide(self, memory: Memory, readings: Sequence[Any]) -> dict[str, Outcome]: ...


class Step(NamedTuple):
    """A user's turn, or one part of a long one."""

    dialogue: int
    turn: int
    user: Utterance
    said_at: datetime | None


class StateTrackingPipeline(WholeBatchPipeline):
    """A list of {"speaker", "text"} turns gives the state after each user turn. A list of such lists gives a list.

    `schema` has the slots to track: an ontology or an SGD schema, as a path, a dict or an `Ontology`. A tracker that
    was trained on slots of its own needs none.
    """

    model: CpmBertForStateTracking
    processor: TrackerProcessor

    def __init__(self, model: CpmBertForStateTracking, schema: SchemaSource | None = None, **kwargs: Any) -> None:
        super().__init__(model, **kwargs)
        self._read_schema(schema)

    def _read_schema(self, schema: SchemaSource | None) -> None:
        if self.model.config.heads == "general":
            ontology = None if schema is None else Ontology.load(schema)
            self.tracking: Tracking = GeneralTracking(self.model, self.processor, ontology)
        elif schema is None:
            self.tracking = TripPyTracking(self.processor.trippy)
        else:
            raise ValueError("this tracker knows only the slots that it was trained on, so it takes no schema")
        slots = {slot.name: slot for slot in self.tracking.slots}
        self._tracker = Tracker(slots, self.model.config.calibration, self.processor.parts, self.advance)

    def with_schema(self, schema: SchemaSource) -> Self:
        """A pipeline for another schema, which shares this one's weights and so takes no time to make."""
        twin = copy.copy(self)
        twin._read_schema(schema)
        return twin

    def _sanitize_parameters(self, **unknown: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise TypeError(f"the state-tracking pipeline has no argument {min(unknown)!r}")
        return {}, {}, {}

    def conversation(self, now: datetime | date | str | None = None, saved: str | None = None) -> Conversation:
        """A new conversation, or the one that `dumps` saved. "Tomorrow" counts from `now`, or else from the clock."""
        live = Conversation(self._tracker, datetime.now())
        if saved is not None:
            live.restore(saved)
        live.now = moment(now) or live.now
        return live

    def __call__(self, inputs: Turns | Iterable[Turns], batch_size: int | None = None) -> Any:
        """`batch_size` bounds the dialogues that advance together; results never depend on it."""
        if isinstance(inputs, str | Mapping):
            raise TypeError('pass a list of turns, such as [{"speaker": "user", "text": "…"}]')
        most = self.batch_limit(batch_size) or _DIALOGUES_AT_ONCE
        if isinstance(inputs, Sequence) and inputs and isinstance(inputs[0], Mapping):
            return self._states([inputs])[0]
        groups: Iterator[list[Any]] = chunks(inputs, most)
        return self.shaped_like(inputs, (states for group in groups for states in self._states(group)))

    def _states(self, dialogues: Sequence[Turns]) -> list[list[dict[str, Said]]]:
        if any(isinstance(turns, str | Mapping) for turns in dialogues):
            raise TypeError('each dialogue must be a list of turns; of a dataset, pass KeyDataset(dataset, "turns")')
        untimed = [[dict(zip(("speaker", "text"), side_and_text(turn))) for turn in turns] for turns in dialogues]
        return [[reading.state for reading in readings] for readings in self.readings(untimed)]

    def readings(self, dialogues: Sequence[Turns], now: datetime | date | str | None = None) -> list[list[Reading]]:
        """For each dialogue, the `state`, `values` and `scores` after each user turn.

        A relative date counts from its turn's "time", or else from `now`. With neither, its value is None.
        """
        found = []
        for group in chunks(dialogues, _DIALOGUES_AT_ONCE):
            found += self.advance([Conversation(self._tracker, moment(now)) for _ in group], group)
        return found

    def advance(self, conversations: Sequence[Conversation], dialogues: Sequence[Turns]) -> list[list[Reading]]:
        """Gives each conversation its further turns, all in step, and returns its reading after each user turn."""
        readings: list[dict[int, Reading]] = [{} for _ in dialogues]
        for step, _ in self.steps(conversations, dialogues):
            readings[step.dialogue][step.turn] = conversations[step.dialogue].reading()
        return [list(by_turn.values()) for by_turn in readings]

    def steps(
        self, conversations: Sequence[Conversation], dialogues: Sequence[Turns]
    ) -> Iterator[tuple[Step, Sequence[Any]]]:
        """Yields each step with the layouts that the model read, once it has updated its conversation."""
        running = [self._steps_of(at, conversations[at], turns) for at, turns in enumerate(dialogues)]
        while running:
            upcoming = [(steps, next(steps, None)) for steps in running]
            running = [steps for steps, step in upcoming if step is not None]
            due = [step for _, step in upcoming if step is not None]
            layouts = self.preprocess([(conversations[step.dialogue].memory, step.user) for step in due])
            readings = iter(self._forward([layout for own in layouts for layout in own]))
            for step, own in zip(due, layouts):
                live = conversations[step.dialogue]
                live.update(step.user, self.postprocess(live.memory, [next(readings) for _ in own]), step.said_at)
                yield step, own

    def _steps_of(self, at: int, live: Conversation, turns: Turns) -> Iterator[Step]:
        """The system's turns go straight into the history."""
        for index, turn in enumerate(turns):
            parts, said_at = self.processor.parts(turn), moment(turn.get("time"))
            live.start_turn()
            for part in parts:
                if part.speaker == "user":
                    yield Step(at, index, part, said_at)
                else:
                    live.memory.history.appendleft(part)

    def preprocess(self, steps: Sequence[tuple[Memory, Utterance]]) -> list[Sequence[Any]]:
        return [self.tracking.layouts(memory, user) for memory, user in steps]

    def _forward(self, layouts: Sequence[Any]) -> list[Any]:
        if self.model.can_pack:
            widths = [len(layout.tokens) for layout in layouts]
            forward, batches = self.engine.forward_packed, mixed_batches(widths)
        else:
            multiple = _PAD_TO if self.device.type == "cpu" else 64
            widths = [self.processor.padded_width(layout.row, multiple) for layout in layouts]
            forward, batches = self.engine, equal_batches(((width, None) for width in widths), self.device)
        readings: list[Any] = [None] * len(layouts)

        def fill(batch: list[int]) -> None:
            own = [layouts[index] for index in batch]
            inputs = self.processor.collate([layout.row for layout in own], widths[batch[0]])
            output = {name: value.cpu() for name, value in forward(**self.on_device(inputs)).items()}
            for index, reading in zip(batch, self.tracking.read(own, inputs, output)):
                readings[index] = reading

        run_batches(fill, batches, self.device, even=self.model.can_pack)
        return readings

    def postprocess(self, memory: Memory, readings: Sequence[Any]) -> dict[str, Outcome]:
        return self.tracking.decide(memory, readings)
