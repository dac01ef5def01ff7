import pickle
import random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import dialotope
from dialotope.modeling.cpm_attention import number_utterances, word_attention
from dialotope.modeling.processing_tagger import text_row
from dialotope.training.batches import Sampler, StepBatches
from dialotope.training.hardware import choose_precision
from dialotope.training.loop import Job, fit
from dialotope.training.settings import Settings
from dialotope.training.tagger.augmentation import Augmenter
from dialotope.training.tracker.job import TrackerTraining


def indices(rows, _):
    return {"rows": torch.tensor([row["index"] for row in rows])}


@given(st.integers(1, 300), st.integers(1, 400), st.integers(2, 9))
def test_an_epoch_takes_each_sampled_row_once_and_the_processes_share_it(count, sample, batch_size):
    rows = tuple({"index": index} for index in range(count))
    settings = Settings(examples_per_epoch=sample, batch_size=batch_size)
    sampler = Sampler(rows, [1.0] * count, lambda row: row["index"] % 7, settings)
    steps = sampler.epoch(1)
    taken = [row for step in steps for row in step.rows]
    assert len(set(taken)) == len(taken) == min(count, sample)
    assert [step.number for step in steps] == list(range(sampler.steps_per_epoch, 2 * sampler.steps_per_epoch))

    sent = [pickle.dumps(StepBatches(steps, rows, indices, seed=0, rank=rank, processes=2)) for rank in (0, 1)]
    for at, step in enumerate(steps):
        first, second = (pickle.loads(share)[at]["rows"].tolist() for share in sent)
        assert first and second and set(first + second) == set(step.rows)


def test_a_row_is_drawn_in_proportion_to_its_weight():
    sampler = Sampler([{}] * 2000, [1.0, 4.0] * 1000, len, Settings(examples_per_epoch=100, batch_size=10))
    heavy = [row % 2 for epoch in range(10) for step in sampler.epoch(epoch) for row in step.rows]
    assert sum(heavy) / len(heavy) == pytest.approx(0.8, abs=0.04)


class Climber(torch.nn.Module):
    """Its one weight rises at every step, so its value tells which steps it comes from."""

    processor = SimpleNamespace(collate=lambda rows: {})

    def __init__(self):
        super().__init__()
        self.height = torch.nn.Parameter(torch.zeros(()))
        self.before_each_step = []

    def forward(self):
        if self.training:
            self.before_each_step.append(self.height.item())
        return SimpleNamespace(loss=-self.height)


def test_training_ends_with_the_moving_average_of_its_best_epoch(tmp_path):
    model, scores = Climber(), iter([0.1, 0.9, 0.2])
    job = Job(model, [{}] * 20, [1.0] * 20, len, lambda rows, rng: {}, [{}], lambda: {"score": next(scores)})
    record = fit(job, Settings(epochs=3, batch_size=1, averaging=0.1, precision="no"), tmp_path / "resume")
    average = 0.0
    for steps, height in enumerate(model.before_each_step[1:41], 1):
        average += (height - average) / min(max(1, steps / 4), 0.1 * 60)
    assert record["best_epoch"] == 2 and model.height.item() == pytest.approx(average, rel=1e-4)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"a train to Ely"}),
        ({"swap": 0.5}, {"a train to Ely", "a train to Kings Lynn"}),
        ({"chat_noise": 1.0}, {"a train to Ely", "a train to ely", "A TRAIN TO ELY", "A Train To Ely"}),
    ],
)
def test_augmentation_varies_a_row_and_its_term_stays_labelled(settings, expected):
    rows = [text_row(f"a train to {town}", [(11, 11 + len(town), "to")]) for town in ("Ely", "Kings Lynn")]
    augment = Augmenter(rows, [], Settings(swap=0, invent=0, chat_noise=0).updated(**settings))
    varied = [augment(rows[0], random.Random(seed)) for seed in range(300)]
    assert {" ".join(row["words"]) for row in varied if row["words"][1].lower() == "train"} == expected
    assert all(row["labels"] == [0, 0, 0, 1, 2][: len(row["words"])] for row in varied)


def test_a_gpu_that_only_emulates_bf16_trains_in_float32(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert choose_precision("auto", torch.device("cuda")) == "no"
    assert choose_precision("bf16", torch.device("cuda")) == "bf16"


def test_the_polytopes_gates_learn_at_the_rate_of_new_weights(logs, encoder, tmp_path):
    rates = {"learning_rate": 1e-9, "head_learning_rate": 1e-2}
    brief = {"epochs": 1, "examples_per_epoch": 96, "rank": 3, "precision": "no"}
    model = dialotope.train("tracker", logs, tmp_path, preset="paper", encoder=encoder, **rates, **brief)
    pretrained = dialotope.CpmBertForStateTracking.from_encoder(encoder, slots=model.config.slots, rank=3)
    for after, before in zip(model.encoder.encoder.layer, pretrained.encoder.encoder.layer):
        after, before = after.attention.self, before.attention.self
        for gate in (after.query_gate, after.key_gate):
            assert min(gate.v.abs().max(), gate.v_a.abs().max()) > 5e-3
        torch.testing.assert_close(after.query.weight, before.query.weight, atol=1e-7, rtol=0)


def test_a_trackers_bias_moves_for_as_long_as_slot_f1_gains(logs, quick, tmp_path, monkeypatch):
    def score(training):
        bias = training.model.config.action_bias
        return {"slot_f1": -abs(bias.get("none", 0) + 1.1) - bias.get("inform", 0)}

    monkeypatch.setattr(TrackerTraining, "_score", score)
    brief = {"epochs": 1, "examples_per_epoch": 8, "variants": 0, "cpm_coefficients": False, "cpm_attention": False}
    model = dialotope.train("tracker", logs, tmp_path, mask=False, **brief, **quick)
    assert model.config.action_bias == {"none": -1.0, "inform": 0.0, "dontcare": 0.0}


def test_word_attention_stays_within_each_utterance():
    spoken = torch.tensor([[0, 1, 1, 1, 0, 1, 1, 0, 0]], dtype=torch.bool)
    rows = torch.randn(9, 4, generator=torch.Generator().manual_seed(0))
    expected = torch.zeros(9, 9)
    for own in (slice(1, 4), slice(5, 7)):
        expected[own, own] = torch.cosine_similarity(rows[own, None], rows[None, own], dim=-1).softmax(-1)
    directions = torch.nn.functional.normalize(rows)[None]
    found = word_attention(directions, torch.ones_like(spoken), number_utterances(spoken))
    assert found[0] == pytest.approx(expected, abs=1e-6)
