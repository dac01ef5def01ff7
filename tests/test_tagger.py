import itertools
import json
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import dialotope
from benchmarks.accuracy.models import as_chat
from dialotope import TopologicalTagger
from dialotope.modeling.modeling_tagger import tag_marginals
from dialotope.modeling.processing_tagger import text_row
from dialotope.modeling.spans import likely_spans, tagged_spans
from recipes.made_up import made_up

PAPER = ["encoder", "mlm", "image", "codensity", "wasserstein"]


def said(terms):
    return [term["text"] for term in terms]


def runs(tags):
    """The spans of a tag sequence, written out plainly."""
    spans = []
    for at, tag in enumerate(tags):
        if tag == 2 and at and tags[at - 1]:
            spans[-1] = (spans[-1][0], at)
        elif tag:
            spans.append((at, at))
    return spans


def test_marginals_and_span_probabilities_equal_a_sum_over_all_sequences():
    conditionals = torch.randn(1, 5, 2, 3, generator=torch.Generator().manual_seed(0)).softmax(-1)
    marginals, spans = np.zeros((5, 3)), {}
    for tags in itertools.product(range(3), repeat=5):
        chance = math.prod(conditionals[0, i, int(i > 0 and tags[i - 1] > 0), tag].item() for i, tag in enumerate(tags))
        marginals[range(5), tags] += chance
        for span in runs(tags):
            spans[span] = spans.get(span, 0) + chance
    found, boundaries = (part[0].numpy() for part in tag_marginals(conditionals))
    first, last, probabilities = likely_spans(boundaries[:, 0], np.append(boundaries[:, 1], 0), 0.01)
    np.testing.assert_allclose(found, marginals, atol=1e-6)
    assert dict(zip(zip(first, last), probabilities)) == pytest.approx(
        {s: p for s, p in spans.items() if p >= 0.01}, abs=1e-6
    )


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=3))
def test_an_i_with_no_b_opens_a_term_and_none_crosses_texts(texts):
    origins = np.cumsum([0, *map(len, texts)])
    half = np.full(origins[-1] + 1, 0.5, "f")
    first, last, _ = tagged_spans(np.concatenate(texts), np.isin(range(origins[-1]), origins), half[:-1], half)
    assert list(zip(first, last)) == [
        (a + origin, b + origin) for tags, origin in zip(texts, origins) for a, b in runs(tags)
    ]


@pytest.fixture
def paper_tagger(encoder, small_topology):
    model = TopologicalTagger.from_encoder(
        encoder, branches=PAPER, markov=False, num_layers=1, embedder=encoder, mlm_model=encoder
    ).eval()
    model.processor.topology = small_topology
    return model


def test_the_papers_sizes(paper_tagger):
    layers = {name: paper_tagger.branches[name].transformer.layers[0].self_attn for name in PAPER[1:]}
    sizes = {name: (layer.embed_dim, layer.num_heads) for name, layer in layers.items()}
    assert sizes == {"image": (496, 8), "mlm": (128, 16), "codensity": (128, 16), "wasserstein": (128, 16)}
    assert list(paper_tagger.config.mode("tda")) == PAPER[2:]


def test_all_branches_round_trip_exactly_and_padding_changes_nothing(paper_tagger, tmp_path):
    texts = ["a train to ely", "i need a train from leeds on monday please"]
    with pytest.raises(ValueError, match="score_corpus"):
        paper_tagger.processor(texts)
    paper_tagger.scaling["codensity"].fit(torch.rand(9, 6))
    paper_tagger.save_pretrained(tmp_path)
    loaded, outputs = TopologicalTagger.from_pretrained(tmp_path), []
    for model in (paper_tagger, loaded):
        model.processor.score_corpus(texts)
        outputs.append(model(**model.processor(texts)).branch_logits)
    assert torch.equal(*outputs)
    torch.testing.assert_close(
        loaded(**loaded.processor(texts[0])).branch_logits[0], outputs[0][0, :4], atol=1e-4, rtol=0
    )


def test_a_checkpoint_that_does_not_say_keeps_its_mlm_scores_on_raw_text(paper_tagger, tmp_path):
    paper_tagger.save_pretrained(tmp_path)
    assert TopologicalTagger.from_pretrained(tmp_path).processor.scorer.normalise
    config = json.loads((tmp_path / "config.json").read_text())
    del config["mlm_normalised"]
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert not TopologicalTagger.from_pretrained(tmp_path).processor.scorer.normalise


def test_a_union_is_the_union_of_its_branches(paper_tagger):
    pipe, text = dialotope.pipeline("term-extraction", paper_tagger), "i need a train from leeds on monday please"
    pipe.processor.score_corpus([text])
    spans = {mode: {(t["start"], t["end"]) for t in pipe(text, mode=mode)} for mode in (*PAPER, "recall")}
    assert spans.pop("recall") == set().union(*spans.values()) != set()


def test_a_batch_gives_what_single_calls_give(tagger):
    texts = ["Thai", "", "  ", "a cheap one in Leeds", *(f"book {n} seats to Ely on May {n}" for n in range(2, 400))]
    for mode in ("balanced", "recall"):
        batch, singles = tagger(texts, mode=mode), [tagger(text, mode=mode) for text in texts[:12]]
        assert list(map(said, batch[:12])) == list(map(said, singles))
        assert [t["score"] for ts in batch[:12] for t in ts] == pytest.approx(
            [t["score"] for ts in singles for t in ts], abs=2e-4
        )
    assert list(map(said, tagger(iter(texts[:4])))) == [["Thai"], [], [], ["cheap", "Leeds"]]


@pytest.mark.parametrize(("form", "floor"), [(list, 0.87), (as_chat, 0.85)])
def test_the_shipped_tagger_holds_up_in_domains_that_it_never_saw(tagger, form, floor):
    assert dialotope.evaluate_terms(form(made_up(8, unseen=True)), tagger)["f1"] > floor


def test_the_shipped_taggers_scores_end_at_their_ceiling(tagger):
    scores = [term["score"] for terms in tagger(["a train to Ely on Friday", "in London at 5 pm"]) for term in terms]
    assert 0.7 < max(scores) < 0.9


def test_asking_for_states_changes_no_term(tagger):
    texts = [turn.text for dialogue in made_up(2, unseen=True) for _, turn in dialogue.user_turns()]
    with_states = tagger.terms(tagger.encode(texts, "balanced"), "balanced")
    assert [with_states[text] for text in texts] == tagger(texts)


def test_a_name_after_600_words_is_found_as_the_last_word(tagger):
    text = "well I was not sure about it and so we talked for a while. " * 50 + "Please book a table at Nando's"
    assert (tagger(text)[-1]["text"], tagger(text)[-1]["end"]) == ("Nando's", len(text))


@pytest.mark.parametrize(
    ("text", "term"), [("Is there a room at Rosa's  B&B ?", "Rosa's  B&B"), ("👩‍👩‍👧 🎉 a train to Zürich", "Zürich")]
)
def test_offsets_count_the_text_as_given(tagger, text, term):
    assert term in [text[found["start"] : found["end"]] for found in json.loads(json.dumps(tagger(text)))]


@given(
    st.lists(st.text(max_size=8) | st.sampled_from([" to Ely ", " at 5 pm", "\ud83d", "[SEP]"]), max_size=30).map(
        "".join
    )
)
def test_any_text_gives_exact_terms_that_do_not_overlap(tagger, text):
    terms = tagger(text)
    assert all(term["text"] == text[term["start"] : term["end"]] and 0 <= term["score"] <= 1 for term in terms)
    assert all(a["end"] <= b["start"] for a, b in itertools.pairwise(terms))


@given(st.text("ab ,", max_size=12), st.integers(0, 12), st.integers(1, 12))
def test_a_span_labels_each_word_that_it_touches(text, start, length):
    row = text_row(text, [(start, start + length, "x")])
    touched = [bool(set(range(*word)) & set(range(start, start + length))) for word in row["offsets"]]
    assert [label > 0 for label in row["labels"]] == touched and row["labels"].count(1) == any(touched)


def test_only_recall_mode_pays_for_topology_and_it_finds_more():
    pipe, text = dialotope.pipeline("term-extraction"), "The lilies I got yesterday have already wilted"
    balanced = set(said(pipe(text)))
    assert "_cloud" not in vars(pipe.processor.topology)
    assert balanced < set(said(pipe(text, mode="recall"))) and "_cloud" in vars(pipe.processor.topology)


def test_curly_quotes_read_as_straight_ones(tagger):
    straight, curly = tagger(["I'd like a table at Nando's", "I’d like a table at Nando’s"])
    assert curly == [term | {"text": "Nando’s"} for term in straight] != []


@pytest.mark.parametrize("vnni", [True, False])
def test_eight_bits_stay_close_to_float32(monkeypatch, vnni):
    monkeypatch.setattr("dialotope.modeling.inference.cpu_has", lambda _: vnni)
    text = "I need a cheap hotel in Leeds for 3 nights from Friday"
    fast, exact = (
        dialotope.pipeline("term-extraction", precision=precision)(text) for precision in ("int8", "float32")
    )
    assert said(fast) == said(exact) != [] and fast != exact
    assert [term["score"] for term in fast] == pytest.approx([term["score"] for term in exact], abs=0.02)


def test_the_image_projection_is_the_papers_convolution():
    from dialotope.modeling.modeling_tagger import ImageProjection

    torch.manual_seed(0)
    projection, h0, h1 = ImageProjection(), torch.rand(3, 100), torch.rand(3, 100, 30)
    expected = torch.cat([h0, projection.convolution(h1[:, None]).flatten(1)], 1)
    assert torch.allclose(projection(h0, h1), expected, atol=1e-5)
