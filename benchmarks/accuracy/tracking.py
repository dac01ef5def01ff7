"""The shipped general tracker on schemas that it never saw: python -m benchmarks.accuracy.tracking PART..."""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

import dialotope
from dialotope import Dialogue, Ontology
from dialotope.datasets_scripts.labels import domains
from dialotope.metrics.joint_goal_accuracy.state_scores import joint_goal_accuracy
from dialotope.modeling.auto import StateTrackingPipeline
from dialotope.modeling.general_slots import domain_words, match_keys
from recipes.general import schemas
from recipes.general.calibration import judged_values
from recipes.general.held_out import general_tracker, held_out, sample, scores, tracked
from recipes.general.sources import Lesson

from ..record import record, run_parts
from . import conversations

_SEVERAL_SERVICES = 200  # dialogues, of about a thousand
_LARGE_SCHEMA, _AMONG_OTHERS = 200, 60  # slots at most, and dialogues
_STARS_WORDS = {"flights": "plane", "services": "doctor", "homes": "apartment", "media": "movie"}  # for SGD's topics
_ADAPTED_SERVICE, _LABELLED = "Flights_3", 50  # the unseen service of SGD dev that has the most dialogues


def behaviour_scores(tracker: StateTrackingPipeline, split: str) -> dict[str, float]:
    """The share of conversations whose last state is wholly right."""
    right = defaultdict(list)
    for behaviour, ontology, dialogue in conversations.load(split):
        state = tracker.with_schema(ontology)(dialogue.messages())[-1]
        right[behaviour].append(joint_goal_accuracy([state], [dialogue.turns[-1].state])["jga"])
    right["all"] = [score for own in right.values() for score in own]
    return {behaviour: round(float(np.mean(own)), 4) for behaviour, own in right.items()}


def unseen() -> None:
    tracker, figures, judged = general_tracker(), {}, []
    for name in ("sgd-single", "sgd-multi", "star"):
        lessons = held_out(name, "test")
        results = list(tracked(tracker, sample(lessons, _SEVERAL_SERVICES) if name == "sgd-multi" else lessons))
        figures[name] = scores(results) | {"dialogues": len(results)}
        judged += judged_values(results)
        if name == "sgd-single":
            services = sorted({service for dialogue, _ in results for service in domains(dialogue)})
            own = {service: [pair for pair in results if service in domains(pair[0])] for service in services}
            figures["services"] = {service: scores(pairs) for service, pairs in own.items()}
    figures["behaviours"] = behaviour_scores(tracker, "test")
    score, right = np.array(judged).T
    bins = np.digitize(score, [0.5, 0.7, 0.9])
    figures["calibration"] = [
        {"score": score[bins == at].mean(), "right": right[bins == at].mean(), "values": int((bins == at).sum())}
        for at in np.unique(bins)
    ]
    record("tracking-unseen", orjson.loads(orjson.dumps(figures, option=orjson.OPT_SERIALIZE_NUMPY)), sample_seed=0)


def _among_others(lesson: Lesson) -> Lesson:
    """Its schema gains STAR's tasks on other topics, up to the size of a large one."""
    words = domain_words(lesson.slots[0].domain)
    own = match_keys([*words, *(_STARS_WORDS.get(word, word) for word in words)])
    tasks = schemas.published("star")
    others = [slot for task in tasks for slot in tasks[task] if own.isdisjoint(match_keys(domain_words(task)))]
    return lesson._replace(slots=[*lesson.slots, *others][:_LARGE_SCHEMA])


def large() -> None:
    """What it costs to have many more slots than a dialogue needs, most of which are not read at any one turn."""
    tracker, lessons = general_tracker(), sample(held_out("sgd-single", "test"), _AMONG_OTHERS)
    widened = list(map(_among_others, lessons))
    figures = {"own": scores(list(tracked(tracker, lessons))), "large": scores(list(tracked(tracker, widened)))}
    slots = round(np.mean([len(lesson.slots) for lesson in widened]))
    record("tracking-large", figures | {"slots": slots, "dialogues": len(lessons)}, sample_seed=0)


def _service() -> tuple[Ontology, list[Dialogue]]:
    lessons = [lesson for lesson in held_out("sgd-single", "test") if domains(lesson.dialogue) == {_ADAPTED_SERVICE}]
    return Ontology(lessons[0].slots), [lesson.dialogue for lesson in sample(lessons, len(lessons))]


def adapted() -> None:
    """`train tracker` with default settings, on some dialogues of one service, scored on its others."""
    schema, dialogues = _service()
    labelled, rest = dialogues[:_LABELLED], dialogues[_LABELLED:]
    with tempfile.TemporaryDirectory() as scratch:
        data, schema_file = Path(scratch, "data.jsonl"), Path(scratch, "schema.json")
        data.write_bytes(b"\n".join(orjson.dumps(d.to_json() | {"split": "train"}) for d in labelled))
        schema_file.write_text(schema.dumps(), encoding="utf-8")
        started = time.perf_counter()
        model = dialotope.train("tracker", data, Path(scratch, "tracker"), schema=str(schema_file))
        minutes = (time.perf_counter() - started) / 60
    trackers = {"before": general_tracker().with_schema(schema), "after": dialotope.pipeline("state-tracking", model)}
    figures: dict[str, Any] = {
        name: scores(list(zip(rest, tracker.readings([dialogue.messages() for dialogue in rest]))))
        for name, tracker in trackers.items()
    }
    record("tracking-adapted", figures | {"minutes": minutes}, service=_ADAPTED_SERVICE, labelled=_LABELLED, seed=0)


def _matched_names(states: Sequence[dict[str, Any]], golds: Sequence[dict[str, str]]) -> dict[str, str]:
    """Induced slots to gold ones, one-to-one, by how often they hold the same value."""
    from scipy.optimize import linear_sum_assignment

    agreement: Counter[tuple[str, str]] = Counter()
    for state, gold in zip(states, golds):
        agreement.update(
            (a, b) for a in state for b in gold if joint_goal_accuracy([{b: state[a]}], [{b: gold[b]}])["jga"]
        )
    ours, theirs = (sorted({pair[side] for pair in agreement}) for side in (0, 1))
    rows, columns = linear_sum_assignment([[agreement[a, b] for b in theirs] for a in ours], maximize=True)
    return {ours[row]: theirs[column] for row, column in zip(rows, columns)}


def extracted() -> None:
    """`extract` on one service's text, and then `track` with that ontology as it comes."""
    _, dialogues = _service()
    ontology = dialotope.extract(dialogues).ontology
    states = [line["state"] for line in dialotope.track(dialogues, schema=ontology)]
    golds = [turn.state or {} for dialogue in dialogues for _, turn in dialogue.user_turns()]
    names = _matched_names(states, golds)
    found = joint_goal_accuracy([{names.get(name, name): state[name] for name in state} for state in states], golds)
    figures = {name: found[name] for name in ("slot_f1", "slot_precision", "slot_recall")}
    slots = {slot.name: names.get(slot.name) for slot in ontology.slots}
    record("tracking-extracted", figures | {"slots": slots}, service=_ADAPTED_SERVICE, dialogues=len(dialogues))


PARTS = {"unseen": unseen, "large": large, "adapted": adapted, "extracted": extracted}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)
