"""Ships the general tracker's last stage, with its calibration and a card that covers all stages."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dialotope.hub_cards.files import RECORD_FILE
from dialotope.training.run import Record

from .. import tracking_chats, written_chats
from ..corpora import corpus_credit
from ..shipping import Results, ship_model
from .calibration import calibration, on_dev
from .held_out import general_tracker, scores
from .mixture import TEMPLATED, WRITTEN
from .training import ENCODER

_CREDITS = {TEMPLATED: tracking_chats.CREDIT, WRITTEN: written_chats.CREDIT}
_NOTES = (
    "The table counts the turns that were drawn from each source, over the stages that `training.json` lists. "
    "SGD's schemas were also worded as in SGD-X (Lee et al. 2022, CC BY-SA 4.0), and since SGD is among the data, "
    "these weights are under CC BY-SA 4.0. Four services of SGD train and six tasks of STAR were left out; the scores "
    "were calibrated on those services and two of the tasks, and the results above are on a sample of them. "
    "docs/tracking.md has its figures on other unseen schemas. "
    "The first four stages of these weights had earlier forms of the rows and fewer conversations, the fifth was the "
    "start of a longer one, and it and the sixth also had a loss on earlier layers. Only the last taught topics. "
    "So the recipe gives a like model and not this one."
)
_FAILURES = (
    "It confuses two slots of one type that only a verb tells apart.",
    "It knows little of the world: it may not see that merino is a fibre, or which offer is the gentle one.",
    "It can take a price or count from an anecdote, miss a refusal that is only implied, and cut a long name short.",
    'It does no arithmetic, so "two more" is not understood.',
)


def whole_record(stages: Sequence[Record]) -> Record:
    rows = sum((Counter(stage["rows"]) for stage in stages), Counter())
    data = [
        {"name": name, "dialogues": count, "credit": _CREDITS.get(name) or corpus_credit(name)}
        for name, count in rows.most_common()
    ]
    totals = {name: round(sum(stage[name] for stage in stages)) for name in ("steps", "seconds")}
    about = {
        "kind": "tracker",
        "counted": "Turns",
        "data": data,
        "settings": {"encoder": ENCODER, "stages": len(stages)},
    }
    last = {name: value for name, value in stages[-1].items() if name not in ("rows", "stage")}
    return last | totals | about | {"validation": {"loss": stages[-1]["history"][-1]["loss"]}, "stages": list(stages)}


def _figures(found: dict[str, float]) -> dict[str, float]:
    return {name: found[name] for name in ("jga", "slot_f1")}


def ship_general(stages: Sequence[Path]) -> None:
    records = [json.loads((folder / RECORD_FILE).read_bytes()) for folder in stages]
    results = on_dev(general_tracker(stages[-1]))

    def describe(folder: Path) -> Results:
        (folder / RECORD_FILE).write_text(json.dumps(whole_record(records)))
        return {name: _figures(scores(own)) for name, own in results.items()}

    ship_model(
        "general",
        stages[-1],
        measure=describe,
        licence="cc-by-sa-4.0",
        notes=_NOTES,
        failures=_FAILURES,
        command="python -m recipes.ship general",
        config_changes={"calibration": calibration([pair for own in results.values() for pair in own])},
    )
