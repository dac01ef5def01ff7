import numpy as np
import pytest

from dialotope.modeling.spans import likely_spans
from dialotope.modeling.term_edges import mend_edges
from dialotope.modeling.words import split_words


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("add olives, ham, onion, peppers to my pizza", {"olives", "ham", "onion", "peppers"}),
        ("add olives,ham,onion to my pizza", {"olives", "ham", "onion"}),
        ("mushrooms/olives/ham", {"mushrooms", "olives", "ham"}),
        ("fly via Oslo Bergen and Paris", {"Oslo", "Bergen", "Paris"}),
        ("transfer 270 bucks to my savings account", {"270 bucks"}),
        ("book it for Tuesday 7pm", {"Tuesday", "7pm"}),
        ("a hotel in Austin, Texas on Friday, March 3rd", {"Austin, Texas", "Friday, March 3rd"}),
        ("come on Mon 6 Aug or Tuesday the 7th", {"Mon 6 Aug", "Tuesday the 7th"}),
        ("I need vitamin A", {"vitamin A"}),
        ("play AC/DC", {"AC/DC"}),
        ("a Hello Kitty balloon", {"Hello Kitty"}),
    ],
)
def test_items_are_terms_apart_and_whole_values_stay_whole(tagger, text, terms):
    assert {term["text"] for term in tagger(text)} >= terms


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("41 thx", "41"),
        ("wigan 🙏🏽 pls xx", "wigan"),
        ("Fri ❤️", "Fri"),
        ("roses xoxo", "roses"),
        ("xo sauce", "xo sauce"),
        ("Please Please Me", "Please Please Me"),
        ("say please to me", "say please to me"),
        ("iphone x", "iphone x"),
        ("4 ★", "4 ★"),
    ],
)
def test_no_term_ends_in_a_sign_off_however_sure_the_model_is(text, term):
    words, offsets = split_words(text)
    starts, goes_on = np.eye(len(words))[0], np.array([0, *[1.0] * (len(words) - 1), 0])
    mend_edges(text, offsets, starts, goes_on[:-1])
    (first,), (last,), _ = likely_spans(starts, goes_on, 0.5)
    assert text[offsets[first][0] : offsets[last][1]] == term


@pytest.mark.parametrize("mode", ["balanced", "recall"])
@pytest.mark.parametrize("text", ["hiya", "Hallo", "@115712", "https://t.co/Ab3xY9", "thx", "Good evening"])
def test_handles_links_and_courtesies_are_no_terms(tagger, text, mode):
    branch = tagger.tagged([text], ["encoder"])
    least = tagger.model.config.mode(mode)["encoder"]
    assert not len(branch.spans("encoder", least)[0])


@pytest.mark.parametrize(
    ("text", "joined"),
    [("Monday, 1st class", False), ("Monday 3rd floor", False), ("Monday 3rd at noon", True), ("Mon 3rd May", True)],
)
def test_an_ordinal_after_a_weekday_joins_it_unless_it_counts_a_noun(text, joined):
    words, offsets = split_words(text)
    starts, goes_on = np.ones(len(words)), np.zeros(len(words))
    mend_edges(text, offsets, starts, goes_on)
    ordinal = next(at for at, word in enumerate(words) if word[0].isdigit())
    assert (starts[ordinal] == 0) == joined
