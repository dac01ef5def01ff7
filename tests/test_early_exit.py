import math
from unittest import mock

import pytest
import torch
import transformers

import dialotope
from dialotope import TopologicalTagger
from dialotope.modeling.early_exit import PieceStates
from dialotope.modeling.tag_chain import IGNORED, UNMARKED, tag_loss

TEXTS = ["thai", "a train to ely", "i need a train from leeds on monday please", "a cheap hotel", "to ely on monday"]


@pytest.fixture
def model(encoder):
    """Its exits are random, and scaled up so that they are sure of some texts and not of others."""
    torch.manual_seed(0)
    model = TopologicalTagger.from_encoder(encoder, branches=["encoder"], exits=[0]).eval()
    for weight in model.branches["encoder"].exits.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return model


def test_packed_layers_give_the_states_of_transformers_own(model):
    inputs = model.processor(TEXTS)
    embeddings = model.encoder.get_input_embeddings()(inputs["input_ids"])
    batch = PieceStates.embedded(model.encoder, embeddings, inputs["attention_mask"], inputs["word_starts"])
    for layer in model.encoder.encoder.layer:
        batch = batch.after(layer)
    expected = model.encoder(inputs["input_ids"], inputs["attention_mask"])[0]
    torch.testing.assert_close(batch.states, expected[inputs["attention_mask"].bool()], atol=1e-5, rtol=0)


@pytest.mark.parametrize("with_states", [False, True])
@torch.no_grad()
def test_only_sure_rows_take_an_exits_tags_whatever_their_batch(model, with_states):
    def alone(text, confidence):
        model.config.exit_confidences = [confidence]
        return model(**model.processor(text), early_exit=True).logits[0]

    shallow, deep = ([alone(text, confidence) for text in TEXTS] for confidence in (0, 2))
    confidences = [logits.exp().amax(-1).min().item() for logits in shallow]
    between = sum(sorted(confidences)[1:3]) / 2
    model.config.exit_confidences = [between]
    inputs = model.processor(TEXTS)
    output = model(**inputs, early_exit=True, output_word_states=with_states)
    for row, confidence in enumerate(confidences):
        expected = shallow[row] if confidence > between else deep[row]
        assert not torch.allclose(shallow[row], deep[row], atol=0.01)
        torch.testing.assert_close(output.logits[row, : len(expected)], expected, atol=1e-3, rtol=0)
    if with_states:
        torch.testing.assert_close(output.word_states, model(**inputs, output_word_states=True).word_states)


def test_a_plain_turn_leaves_the_shipped_tagger_early_unless_that_is_turned_off(tagger):
    def layers_run(pipe):
        with mock.patch.object(PieceStates, "after", autospec=True, side_effect=PieceStates.after) as layers:
            assert pipe("Thank you, that is all.") == []
        return layers.call_count

    assert layers_run(tagger) < 3
    assert layers_run(dialotope.pipeline("term-extraction", tagger.model, early_exit=False)) == 6


def test_exits_learn_and_must_lie_inside_the_encoder(model, encoder):
    model(**model.processor([{"words": ["to", "ely"], "labels": [0, 1]}])).loss.backward()
    assert all(weight.grad.any() for weight in model.branches["encoder"].exits.parameters())
    with pytest.raises(ValueError, match="exits"):
        TopologicalTagger.from_encoder(encoder, branches=["encoder"], exits=[99])


def test_an_unmarked_word_is_outside_or_in_a_term_that_was_missed():
    chances = torch.tensor([[0.2, 0.7, 0.1], [0.5, 0.25, 0.25], [0.1, 0.1, 0.8]])
    logits = chances.log()[None, :, None].expand(-1, -1, 2, -1)
    loss = tag_loss(logits, torch.tensor([[UNMARKED, 1, IGNORED]]))
    assert loss.item() == pytest.approx(-(math.log(0.2 + 0.3 * 0.8) + math.log(0.25)) / 2)


@pytest.fixture(scope="module")
def saved_tagger(tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    config = tagger.model.config.to_dict() | {"branches": ["encoder"], "modes": None}
    model = TopologicalTagger(dialotope.TopologicalTaggerConfig.from_dict(config))
    model.load_state_dict(tagger.model.state_dict(), strict=False)
    model.processor = type(tagger.processor)(model.config, tagger.processor.tokenizer)
    model.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("strategy", ["simple", "first", "max", "average"])
def test_transformers_token_classification_groups_the_terms(saved_tagger, strategy):
    classify = transformers.pipeline("token-classification", model=saved_tagger, aggregation_strategy=strategy)
    texts = ["I need a train to Kirkcudbright at 17:30", "", "so we talked for a while. " * 30 + "A hotel in New York"]
    for batch_size in (1, 3):
        found = [
            [text[entity["start"] : entity["end"]] for entity in entities]
            for text, entities in zip(texts, classify(texts, batch_size=batch_size))
        ]
        assert found[:2] == [["Kirkcudbright", "17:30"], []] and found[2][-1] == "New York"
