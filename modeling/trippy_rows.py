"""The inputs and training labels of TripPy's heads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
import torch

from .configuration_tracker import CLEAR, INFORM, NONE, REFER, SPAN, CpmBertConfig
from .steps import (
    STATE,
    STATE_NEW,
    SYSTEM_NOW,
    USER_NOW,
    WORD_END,
    WORD_START,
    Memory,
    Place,
    Row,
    Turn,
    Turns,
    Utterance,
)
from .supervision import MOST_SOURCES, NO_SOURCE, Label, label_update
from .value_labels import KnownValues, SlotLabels, label_key
from .words import Pieces, length_mask, padded, split_words

Disturb = Callable[[dict[str, str], list[Place]], dict[str, str]]
_VALUE_PIECES = 6  # of each value of the state, which only reminds the encoder of it


class TripPyRows:
    def __init__(self, config: CpmBertConfig, pieces: Pieces, parts: Callable[[Turn], list[Utterance]]) -> None:
        self.config, self.pieces, self.parts = config, pieces, parts
        self.labels = list(map(SlotLabels.from_config, config.slots))
        self.index = {labels.slot.name: number for number, labels in enumerate(self.labels)}
        self._known_values = KnownValues(self.labels)
        self._limit: int = config.encoder_config.max_position_embeddings
        self._context = min(config.context_length, self._limit * 3 // 4)

    def row(self, memory: Memory, user: Utterance) -> tuple[Row, list[Place]]:
        """One step's inputs, as lists, and where its utterances lie."""
        places = memory.places(user, self._context)
        ids, segments, edges = [self.pieces.cls], [0], [0]
        for utterance, segment, origin, words in places:
            size = utterance.starts[words]
            ids += [*utterance.ids[:size], self.pieces.sep]
            segments += [segment] * size + [0]
            edges += [0] * (size + 1)
            for start, end in pairwise(utterance.starts[: words + 1]):
                edges[origin + start] |= WORD_START
                edges[origin + end - 1] |= WORD_END
        slot_ids = [0] * len(ids)
        for name, value in reversed(memory.state.items()) if self.config.state_in_input else ():
            value_ids = list(chain.from_iterable(self.pieces(split_words(value)[0])))
            shown = value_ids[: min(_VALUE_PIECES, self._limit - len(ids))]
            ids += shown
            segments += [STATE_NEW if name in memory.changed else STATE] * len(shown)
            slot_ids += [self.index[name] + 1] * len(shown)
        pair = [place.utterance for place in places if place.segment in (USER_NOW, SYSTEM_NOW)]
        return {
            "input_ids": ids,
            "segment_ids": segments,
            "slot_ids": slot_ids,
            "word_edges": edges + [0] * (len(ids) - len(edges)),
            "filled": [self.index[name] for name in memory.state],
            "informed": self._known_values.slots_among([word for utterance in pair[1:] for word in utterance.words]),
            "bag": [piece for utterance in pair for piece in utterance.ids],
        }, places

    def examples(self, turns: Turns, disturb: Disturb | None = None) -> list[Row]:
        """A training row for each user turn that has a `state`.

        Each starts from the gold state before it, or from what `disturb` makes of that state and the text in sight.
        """
        rows = list(self._examples(turns, disturb))
        memory = any(action in (INFORM, REFER) for row in rows for _, action, _ in row["updates"])
        return [row | {"uses_memory": memory} for row in rows]

    def _examples(self, turns: Turns, disturb: Disturb | None) -> Iterator[Row]:
        memory = Memory()
        for turn in turns:
            parts = self.parts(turn)
            for part in parts:
                if part.speaker == "system" or turn.get("state") is None:
                    memory.history.appendleft(part)
                    continue
                if disturb:
                    memory.state = disturb(memory.state, memory.places(part, self._context))
                row, places = self.row(memory, part)
                labels = self._labels(turn["state"], memory.state, places)
                if part is not parts[-1]:  # the rest of the turn may yet say the others
                    labels = {name: label for name, label in labels.items() if label.action == SPAN}
                updates = [(self.index[name], label.action, list(label.sources)) for name, label in labels.items()]
                yield row | {"updates": updates}
                memory.update(part, {name: label.value for name, label in labels.items()})

    def _labels(self, gold: Mapping[str, str], held: dict[str, str], places: list[Place]) -> dict[str, Label]:
        labels = {
            name: Label(CLEAR if self.config.clear_slots else NO_SOURCE, None) for name in held if name not in gold
        }
        for name, value in gold.items():
            values = value.split("|")
            if name in self.index and (name not in held or label_key(held[name]) not in map(label_key, values)):
                slot = self.labels[self.index[name]]
                others = {self.index[other]: value for other, value in held.items() if other != name}
                labels[name] = label_update(slot, self.config.classes(slot), values, places, others)
        return labels

    def collate(self, rows: Sequence[Row], width: int = 0) -> dict[str, torch.Tensor]:
        """Pads rows to the longest, or to `width` tokens if that is more."""
        names = ("input_ids", "segment_ids", "slot_ids", "word_edges")
        batch = {name: padded([row[name] for row in rows], 0, width) for name in names}
        batch["attention_mask"] = length_mask([row["input_ids"] for row in rows], width)
        flags = np.zeros((len(rows), len(self.labels), 2), np.float32)
        for own, row in zip(flags, rows):
            own[row["filled"], 0], own[row["informed"], 1] = 1, 1
        batch["flags"] = torch.from_numpy(flags)
        if all("updates" in row for row in rows):
            labels, sources = np.full(flags.shape[:2], NONE), np.full((*flags.shape[:2], MOST_SOURCES, 2), -1)
            for at, row in enumerate(rows):
                for slot, action, found in row["updates"]:
                    labels[at, slot] = action
                    sources[at, slot, : len(found)] = np.reshape(found, (-1, 2))
            memory = torch.tensor([row["uses_memory"] for row in rows])
            batch |= {"labels": torch.from_numpy(labels), "sources": torch.from_numpy(sources), "uses_memory": memory}
        return batch
