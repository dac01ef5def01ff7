"""The papers' queue and controls, on toy data."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import toy_dialogues
from scipy.stats import ttest_ind

from benchmarks import record
from benchmarks.papers import few_labels, fine_tuned, frozen, queue, state_data, states, term_data, terms
from benchmarks.papers.controls import RandomTopology, rule_terms
from benchmarks.papers.experiments import STAGES, all_runs, stages
from benchmarks.papers.neighbourhoods import contextual_topology
from benchmarks.papers.queue import Run, finish_within, saved
from benchmarks.papers.routes import ROUTES, Route
from benchmarks.papers.tables import summary, write_tables
from benchmarks.papers.tagging import tag_probabilities
from benchmarks.papers.term_data import Gold, paper_key
from dialotope import Dialogue, TopologicalTagger, Turn, pipeline
from dialotope.datasets_scripts.labels import labelled_turns
from dialotope.modeling.persistence import diagrams, persistence_image, wasserstein_norm
from recipes import corpora, runs


@pytest.fixture
def empty_queue(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(runs, "RUNS", tmp_path / "runs")
    yield
    for module in (term_data, few_labels, frozen, state_data):
        for value in vars(module).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def toy_corpus(count):
    splits = ["train", "train", "dev", "test"]
    return [Dialogue.from_json(toy | {"split": splits[at % 4]}) for at, toy in enumerate(toy_dialogues(count))]


def test_a_run_is_repeated_only_when_its_recipe_changes(empty_queue):
    def finish(recipe, score):
        Run("toy", lambda: {"score": score}, recipe).finish()
        return saved("toy")["figures"]["score"]

    assert Run("toy", dict, {"seeds": (0, 1)}).status() == "waiting"
    assert finish({"seeds": (0, 1)}, 1) == finish({"seeds": (0, 1), "newer": True}, 2) == 1
    assert Run("toy", dict, {"seeds": (0, 2)}).status() == "outdated"
    assert finish({"seeds": (0, 2)}, 3) == 3


def test_a_budget_passes_over_what_is_too_long_and_what_waits_for_that(empty_queue, monkeypatch):
    clock = [0]
    monkeypatch.setattr(queue.time, "process_time", lambda: clock[0])

    def run(name, hours, after=()):
        def work():
            clock[0] += 3600 * hours
            return {}

        return Run(name, work, load={"toy": 3600 * hours}, after=after)

    queued = [run("a", 2), run("b", 2), run("needs-b", 0, ["b"]), run("needs-a", 0, ["a"]), run("c", 1), run("d", 1)]
    finish_within(queued, 3, {"toy": 1})
    assert [run.name for run in queued if run.status() == "done"] == ["a", "needs-a", "c"]


def test_no_stage_is_empty_and_a_union_comes_after_its_members():
    assert [stage for stage, own in stages().items() if own] == list(STAGES)
    earlier = set()
    for run in all_runs():
        assert earlier >= set(run.after), run.name
        earlier.add(run.name)


def test_every_saved_result_is_of_a_run_as_it_is_now_defined():
    statuses = {run.name: run.status() for run in all_runs()}
    assert len(statuses) == len(all_runs())
    results = {file.stem for file in (record.RESULTS / "papers").glob("*.json")} - {"costs", "summary"}
    assert {name for name in results if statuses.get(name) != "done"} == set()
    assert saved("summary")["figures"] == summary(all_runs()), "run: python -m benchmarks.papers tables"


def test_the_papers_examples_of_matching():
    assert paper_key("an expensive") == paper_key("is very expensive") == paper_key("expensive")
    assert paper_key("Pizza Hut") != paper_key("Pizza Hut Cherry Hinton")
    assert paper_key("us") != paper_key("it")


def test_the_rule_takes_runs_of_new_words_and_of_words_that_were_mostly_terms():
    train = Turn("user", "a train to ely , please", state={"town": "ely"})
    test = Turn("user", "a train to Kings Lynn , to ely please", state={})
    train, test = (Gold(labelled_turns([Dialogue("a", [turn])])) for turn in (train, test))
    assert rule_terms(test, train) == {"kings lynn", "ely"}


def test_random_vectors_are_fixed_for_a_word_and_are_another_words(small_topology):
    control = RandomTopology(0, small_topology.vocabulary, embedder=small_topology.embedder)
    first, again = control(["ely", "leeds"])["codensity"], control(["leeds", "ely"])["codensity"]
    np.testing.assert_allclose(first, again[::-1], atol=1e-6)
    every = small_topology(small_topology.vocabulary)["codensity"]
    (source,) = np.flatnonzero(np.isclose(every, first[0], atol=1e-6).all(1))
    assert small_topology.vocabulary[source] != "ely"


@pytest.mark.parametrize("seed", range(3))
def test_replaced_terms_keep_their_number_and_the_other_words(seed):
    rows = Gold(labelled_turns(toy_corpus(8))).rows
    route = Route({"examples_per_epoch": len(rows)}, terms_replaced=1.0)
    for row, varied in zip(rows, route.training_rows(rows, ["?1", "?2"], seed), strict=True):
        assert varied["labels"].count(1) == row["labels"].count(1)
        assert [word.startswith("?") and word != "?" for word in varied["words"]] == list(map(bool, varied["labels"]))
        kept, before = (
            [word for word, label in zip(own["words"], own["labels"]) if not label] for own in (varied, row)
        )
        assert kept == before


def test_noise_has_its_share_of_the_spread_among_words(small_topology):
    processor = TopologicalTagger.from_encoder(None, branches=["codensity"]).processor
    processor.topology = small_topology
    rows = [{"words": small_topology.vocabulary}]
    clean = processor.collate(rows)["codensity"]
    noises = [Route(noise=0.5).collate(processor, rows, random.Random(seed))["codensity"] - clean for seed in range(30)]
    assert (torch.cat(noises).std(0) / clean.std(0)).numpy() == pytest.approx(0.5, abs=0.08)


def test_tagging_a_corpus_finds_the_pipelines_terms(small_topology, monkeypatch):
    monkeypatch.setattr("benchmarks.papers.tagging.has_bf16", lambda device: False)
    torch.manual_seed(0)
    model = TopologicalTagger.from_encoder(None, branches=["codensity"], markov=False).eval()
    model.processor.topology = small_topology
    test = Gold(labelled_turns(toy_corpus(24)))
    found = pipeline("term-extraction", model)([turn.text for turn in test.turns])
    expected = {paper_key(term["text"]) for own in found for term in own}
    assert set(map(paper_key, test.tagged_terms(tag_probabilities(model, test)))) - {""} == expected != set()


def test_contextual_topology_is_that_of_ripser():
    torch.manual_seed(0)
    states, datastore = torch.randn(5, 8), torch.randn(200, 8)
    for state, found in zip(states, contextual_topology(states, datastore)):
        order = torch.cosine_similarity(state[None], datastore).argsort(descending=True)
        points = torch.cat([state[None], datastore[order[:49]]])
        distances = (1 - torch.cosine_similarity(points[:, None], points, -1)).clamp(min=0).fill_diagonal_(0)
        bars, _ = diagrams(distances[None])
        codensity = distances[0, [1, 2, 5, 10, 20, 40]]
        expected = torch.cat([codensity, wasserstein_norm(bars), persistence_image(bars, 1, 100).flatten()])
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_a_union_trains_nothing_anew_and_is_tabulated_with_its_parts(
    empty_queue, small_topology, tmp_path, monkeypatch
):
    monkeypatch.setattr(corpora, "LOADED", {"multiwoz-2.1": toy_corpus(24), "sgd": toy_corpus(8)})
    monkeypatch.setattr(terms, "_PAPER", terms._PAPER.updated(epochs=2, num_layers=1, precision="no"))
    monkeypatch.setattr(terms, "topology", lambda seed: small_topology)
    queued = {run.name: run for run in all_runs()}
    for branch in terms.TDA:
        queued[f"terms-multiwoz-paper-{branch}-0"].finish()
    monkeypatch.setattr(terms, "train_job", None)
    queued["terms-multiwoz-paper-tda-0"].finish()

    found = [json.loads(file.read_text())["tests"]["sgd"]["terms"] for file in runs.RUNS.glob("*.json")]
    union = saved("terms-multiwoz-paper-tda-0")["figures"]["tests"]["sgd"]
    assert union["tagged"] == len({paper_key(term) for own in found for term in own} - {""}) > 0
    assert f"| paper-tda | 1 | {union['f1']:.2f} (0.48) |" in write_tables(list(queued.values()), tmp_path)


def test_the_mlm_tagger_reads_each_corpus_by_its_own_scores(empty_queue, monkeypatch):
    """A word's score says whether it is a term, and the corpora share no term."""
    train = toy_corpus(40)
    test = Dialogue("a", [Turn("user", "a train to zurich on sunday", state={"town": "zurich", "day": "sunday"})])
    monkeypatch.setattr(corpora, "LOADED", {"multiwoz-2.1": train, "sgd": [test]})
    monkeypatch.setattr(terms.mlm, "corpus_scores", lambda name: term_data.gold(term_data.Part(name)).in_terms)
    route = ROUTES["tuned"].updated(examples_per_epoch=320, batch_size=8, num_layers=1, precision="no")
    monkeypatch.setitem(ROUTES, "tuned", replace(route, terms_replaced=0, others_replaced=0))
    found = terms.Tagger("multiwoz", "tuned", "mlm", 0).findings()["tests"]["sgd"]["terms"]
    assert {"sunday", "zurich"} <= set(found)


def test_a_tuned_tagger_is_scored_at_home_and_abroad(empty_queue, small_topology, encoder, monkeypatch):
    names = ("multiwoz-2.1", "sgd", *corpora.HUMAN_WRITTEN)
    monkeypatch.setattr(corpora, "LOADED", dict.fromkeys(names, toy_corpus(40)))
    monkeypatch.setattr(few_labels, "SCORED", 6)
    monkeypatch.setattr(fine_tuned, "SEEDS", (0, 1))
    monkeypatch.setattr(fine_tuned, "_SIZES", {8: fine_tuned.BASE.updated(encoder=str(encoder), epochs=1, invent=0)})
    monkeypatch.setattr(fine_tuned, "topology", lambda seed: small_topology)
    (run,) = fine_tuned.runs()
    run.finish()
    figures = saved(run.name)["figures"]
    assert figures["static"]["seeds"] == figures["random"]["seeds"]  # here they have the same features
    assert figures["alone"]["seeds"][0]["by corpus"].keys() == set(names[1:])


def test_an_opening_ends_before_another_domain_enters_the_state():
    food, taxi = {"restaurant-food": "thai"}, {"taxi-destination": "ely"}
    turns = [Turn("user", "hi", state={}), Turn("system", "hello"), Turn("user", "thai", state=food)]
    later = [Turn("user", "a taxi", state=food | taxi), Turn("user", "no taxi", state=food)]
    assert state_data.opening(Dialogue("a", turns + later)).turns == turns
    assert state_data.opening(Dialogue("b", turns[:2] + later)) is None


def test_a_variant_is_tested_against_the_baseline_of_its_own_share(empty_queue):
    scores = {"5-baseline": [0.30, 0.32, 0.35], "5-cpm": [0.36, 0.37, 0.41], "20-baseline": [0.6, 0.61, 0.63]}
    curves = {"baseline": (0.5, 0.885, 0.87, 0.9), "cpm": (0.6, 0.7, 0.89, 0.95)}
    queued = {run.name: run for run in states.runs()}
    for variant, seeds in scores.items():
        for seed, jga in enumerate(seeds):
            tests = {version: {"jga": jga, "last_turn_jga": jga} for version in state_data.VERSIONS}
            history = [{"slot_f1": f1} for f1 in curves[variant.split("-")[1]]]
            figures = {"tests": tests, "gates": [], "history": history}
            name = f"states-{variant}-{seed}"
            Run(name, figures.copy, queued[name].recipe).finish()
    cpm = summary(list(queued.values()))["states"]["5%, cpm"]
    assert cpm["JGA on 2.4"]["mean"] == pytest.approx(38)
    assert cpm["JGA on 2.4"]["p"] == pytest.approx(ttest_ind(scores["5-cpm"], scores["5-baseline"]).pvalue, abs=1e-4)
    assert cpm["JGA on 2.4"]["interval"] == pytest.approx([17 / 3 - 4.3027 / 3, 17 / 3 + 4.3027 / 3], abs=1e-3)
    assert cpm["Epochs to converge"]["mean"] == 3  # the first within 0.02 of the baseline's best, not of its own
