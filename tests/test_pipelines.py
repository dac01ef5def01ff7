"""The habits that both pipelines share with transformers' own, and progress."""

import io
import re

import datasets
import pytest
from conftest import EXAMPLE, ROOT, python, toy_dialogues
from scipy.special import expit, logit
from transformers.pipelines.pt_utils import KeyDataset

import dialotope

DIALOGUES = [[{"speaker": t["speaker"], "text": t["text"]} for t in d["turns"]] for d in toy_dialogues(5)]
TEXTS = [turns[0]["text"] for turns in DIALOGUES]


@pytest.fixture(params=["term-extraction", "state-tracking"])
def case(request, tagger, tracker):
    """A way to make the task's pipeline, its inputs, and their results one at a time."""
    made, inputs = (tagger, TEXTS) if request.param == "term-extraction" else (tracker, DIALOGUES)
    expected = [made(one) for one in inputs]
    assert all(expected)
    return lambda **settings: dialotope.pipeline(request.param, made.model, **settings), inputs, expected


def test_a_generator_is_read_a_batch_at_a_time(case):
    make, inputs, expected = case
    pipe = make(batch_size=2)
    for settings, taken in (({}, 2), ({"batch_size": 3}, 3)):
        source = (one for one in inputs)
        assert next(pipe(source, **settings)) == expected[0]
        assert len(list(source)) == len(inputs) - taken
    assert list(pipe(iter(inputs))) == pipe(inputs) == expected


def test_a_datasets_column_gives_what_a_list_gives(case):
    make, inputs, expected = case
    pipe, rows = make(), datasets.Dataset.from_dict({"input": inputs})
    streamed = pipe(KeyDataset(rows, "input"), batch_size=2)
    assert [next(streamed), *streamed] == pipe(rows["input"]) == expected
    with pytest.raises(TypeError, match="must be a"):
        pipe(rows)


def test_unknown_and_impossible_arguments_are_refused(case):
    make, inputs, _ = case
    pipe = make()
    for use in (make, lambda **settings: pipe(inputs, **settings)):
        with pytest.raises(TypeError, match="colour"):
            use(colour="red")
        with pytest.raises(ValueError, match="batch_size"):
            use(batch_size=0)
    with pytest.raises(TypeError, match="'precision' cannot change"):
        dialotope.pipeline(pipe.task, pipe, precision="float32")


def test_a_trackers_scores_follow_its_calibration(tracker, monkeypatch):
    def scores(calibration):
        monkeypatch.setattr(tracker.model.config, "calibration", calibration)
        (readings,) = dialotope.pipeline("state-tracking", tracker.model).readings(DIALOGUES[:1])
        return list(readings[-1].scores.values())

    damped = scores([0.2, 0.0])
    assert damped and scores([0.4, -1.0]) == pytest.approx(expit(2 * logit(damped) - 1), abs=0.005)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_shows_on_a_terminal_alone(tagger, monkeypatch, stream):
    monkeypatch.setattr("dialotope.modeling.progress._PATIENCE", 0)
    monkeypatch.setattr("sys.stderr", stderr := stream())
    list(dialotope.tag(EXAMPLE, tagger))
    dialotope.ConvexPolytope(rank=2).fit_dialogues([turn["text"] for turn in turns] for turns in DIALOGUES)
    shown = set(re.findall(r"([A-Z][a-z ]+): +\d", stderr.getvalue()))
    steps = {"Gathering conversations", "Reading", "Tagging", "Counting words", "Fitting the polytope"}
    if stream is Terminal:
        assert shown == steps and "Tagging: 100%" in stderr.getvalue()
        assert "Fitting the polytope: 100%" in stderr.getvalue()
    else:
        assert stderr.getvalue() == ""


def test_the_libraries_bars_stay_out_of_a_pipe_too(tagger_folder, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_PROGRESS_BARS")
    script = f"""import sys; sys.stderr = sys.stdout
import dialotope, transformers
dialotope.pipeline("term-extraction", {str(tagger_folder)!r})("to zed", mode="recall")
print(transformers.utils.logging.is_progress_bar_enabled())"""
    assert python("-c", script) == "True\n"


def test_no_other_module_makes_a_bar():
    folders = ("dialotope", "modeling", "datasets_scripts", "hub_cards", "metrics")
    sources = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    assert [file.name for file in sources if re.search(r"\btqdm\(", file.read_text("utf-8"))] == ["progress.py"]
