"""Tracking beside the same encoder in 8 bits in other runtimes: python -m benchmarks.speed.tracking_encoders [--avx2].

All run on one core, in turns, and are timed in processor seconds. A peer only encodes the rows that the tracker lays
out, with all of them known in advance, at the better of two batch sizes. It reads no logits and keeps no state.
"""

from collections.abc import Sequence

from dialotope import Ontology
from dialotope.modeling.auto import StateTrackingPipeline
from dialotope.modeling.general_rows import COLUMNS
from recipes.general.held_out import general_tracker, held_out, sample, tracked
from recipes.general.sources import Lesson

from ..record import record
from .encoder_peers import PEERS, peer_names
from .timing import cpu_seconds, fastest

_TIMED = {"sgd-single": 80, "sgd-multi": 30}  # dialogues
_BATCH_SIZES = (4, 16)
_TRIED = 96  # rows, to choose a batch size


def _rows(tracker: StateTrackingPipeline, lessons: Sequence[Lesson]) -> list[list[int]]:
    """The pieces of each row that the tracker reads."""
    rows = []
    for slots, dialogue in lessons:
        own = tracker.with_schema(Ontology(slots))
        for _, layouts in own.steps([own.conversation()], [dialogue.messages()]):
            rows += [layout.row["tokens"][:, COLUMNS.index("input_ids")].tolist() for layout in layouts]
    return rows


def measure(names: list[str]) -> dict[str, dict[str, float]]:
    tracker = general_tracker()
    encoder = tracker.model.config.base_model
    peers = {name: [PEERS[name](encoder, size) for size in _BATCH_SIZES] for name in names}
    figures = {}
    for label, count in _TIMED.items():
        lessons = sample(held_out(label, "test"), count)
        rows = _rows(tracker, lessons)
        seconds = {"ours": cpu_seconds(lambda own: list(tracked(tracker, own)), lessons)}
        for name, options in peers.items():
            seconds[name] = cpu_seconds(fastest(options, rows[:_TRIED]), rows)
        turns = sum(len(lesson.dialogue.user_turns()) for lesson in lessons)
        figures[label] = {name: round(turns / took, 1) for name, took in seconds.items()}
        figures[label]["ratio"] = round(min(seconds[name] for name in names) / seconds["ours"], 2)
    return figures


if __name__ == "__main__":
    chosen, suffix = peer_names(__doc__)
    record(f"tracking-encoders{suffix}", measure(chosen), dialogues=_TIMED, sample_seed=0)
