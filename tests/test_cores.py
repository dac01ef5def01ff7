"""Batches that run side by side on two cores give what one core gives."""

import threading

import pytest
import torch
from conftest import EXAMPLE

import dialotope
from dialotope.datasets_scripts.readers.corpus import as_corpus
from dialotope.modeling.inference import run_batches


@pytest.fixture
def use_cores():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_two_batches_run_at_once_and_come_back_in_order(use_cores):
    use_cores(2)
    both_running = threading.Barrier(2, timeout=30)

    def work(batch):
        both_running.wait()
        return batch, torch.is_grad_enabled()

    assert run_batches(work, [0, 1, 2, 3], torch.device("cpu")) == [(0, False), (1, False), (2, False), (3, False)]
    assert torch.get_num_threads() == 2


def test_terms_and_states_do_not_depend_on_the_cores(use_cores, tagger):
    dialogues = [dialogue.messages() for dialogue in as_corpus(EXAMPLE)]
    texts = [turn["text"] for turns in dialogues for turn in turns]
    schema = {"slots": [{"name": "flowers"}, {"name": "town"}, {"name": "day", "kind": "date"}]}
    track = dialotope.pipeline("state-tracking", schema=schema)

    def results(cores):
        use_cores(cores)
        terms = [[(term["start"], term["end"]) for term in found] for found in tagger(texts)]
        return terms, track(dialogues[:8])

    terms, states = results(1)
    assert any(terms) and any(state for dialogue in states for state in dialogue)
    assert results(2) == (terms, states)
