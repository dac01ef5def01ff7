from dataclasses import fields

import numpy as np
import pytest
import torch
from faker.providers.address.en_US import Provider as Places
from scipy.sparse import issparse
from sklearn.metrics import adjusted_rand_score

from dialotope import Dialogue, Span, Turn
from dialotope.ontology.evidence import Facts, Groups, pair_evidence
from dialotope.ontology.grouping import Grouping, group, sums
from dialotope.ontology.induction import _is_a_jumble
from dialotope.ontology.judges import Judges
from dialotope.ontology.mentions import Mention
from dialotope.ontology.mixtures import by_sorts
from dialotope.ontology.naming import slot_name
from dialotope.ontology.roles import by_roles
from dialotope.ontology.sentences import SentenceEncoder
from dialotope.ontology.slots import draft
from recipes.judges import lessons, train_judges


def planted(seed, slots=6, size=400):
    """Two mentions a dialogue, each near its slot's centre and with one of its slot's values."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(slots, size=size)
    noisy = rng.normal(size=(slots, 512))[truth] + 0.7 * rng.normal(size=(size, 512))
    values = [f"v{slot}x{rng.integers(8)}" for slot in truth]
    mentions = [Mention(n // 2, n % 2, 0, len(value), 0.7, value, value, "") for n, value in enumerate(values)]
    turns = [Turn("user", value, [Span(0, len(value), f"d-{slot}")]) for value, slot in zip(values, truth)]
    dialogues = [Dialogue("", turns[n : n + 2]) for n in range(0, size, 2)]
    return dialogues, mentions, torch.nn.functional.normalize(torch.from_numpy(noisy).float()), truth


def facts(mentions):
    return Facts(mentions, [mention.value for mention in mentions])


@pytest.mark.parametrize("seed", range(3))
def test_merging_totals_equals_counting_the_merged_groups(seed):
    _, mentions, vectors, _ = planted(seed)
    rng, known = np.random.default_rng(seed), facts(mentions)
    (labels, second), into = rng.integers(12, size=(2, len(mentions))), rng.permutation(12) % 5
    merged = Groups.of(labels, second, sums(vectors, labels), known).merged(into)
    counted = Groups.of(into[labels], into[second], sums(vectors, into[labels]), known)
    for entry in fields(Groups):
        a, b = (getattr(groups, entry.name) for groups in (merged, counted))
        assert np.allclose(*(x.toarray() if issparse(x) else x for x in (a, b)), atol=1e-4), entry.name
    evidence = pair_evidence(merged)
    assert torch.allclose(evidence, evidence.transpose(0, 1), atol=1e-6)


def test_judges_learn_to_find_planted_slots_of_any_number():
    judges = train_judges([lesson for seed in (0, 1) for lesson in lessons(*planted(seed, 4 + 4 * seed)[:3])])
    for slots in (3, 10):
        _, mentions, vectors, truth = planted(5, slots)
        assert adjusted_rand_score(truth, group(vectors, facts(mentions), judges).labels) > 0.95


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_one_value_said_again_and_again_is_no_slot(size):
    _, mentions, vectors, _ = planted(0, size=1)
    same = [mentions[0]._replace(dialogue=number) for number in range(size)]
    assert group(vectors.expand(size, -1), facts(same), Judges.load()).labels.tolist() == [-1] * size


def said(dialogue, text, *values, question="", turn=1):
    """The mentions of these values in one turn."""
    starts = [text.index(value) for value in values]
    return [Mention(dialogue, turn, at, at + len(v), 0.7, v, text, question) for at, v in zip(starts, values)]


@pytest.mark.parametrize("seed", range(3))
def test_mixed_halves_are_dealt_out_by_their_roles(seed):
    rng = np.random.default_rng(seed)
    mentions, truth = [], []
    for number in range(90):
        first, last = (f"May {day}th" for day in rng.choice(range(10, 20), 2, replace=False))
        if number % 3 == 0:
            mentions += said(number, f"I check in on the {first} and check out on the {last}", first, last)
        elif number % 3 == 1:
            mentions += said(number, first, first, question="When do you check in?")
            mentions += said(number, f"I'll be leaving on {last}", last, question="And after that?", turn=3)
        else:
            mentions += said(number, f"I arrive {first} and checkout is {last}", first, last)
        truth += [0, 1]
    halves = np.array_split(rng.permutation(len(mentions)), 2)
    parts = by_roles(mentions, [sorted(half.tolist()) for half in halves])
    assert sorted(parts) == [np.flatnonzero(np.array(truth) == role).tolist() for role in (0, 1)]


def test_one_word_marks_a_role_where_the_other_role_has_none():
    mentions, leads = [], ["", "on ", "let's say ", "I fancy ", "probably ", "it must be "]
    for number in range(60):
        out, back = f"May {10 + number % 7}th", f"May {20 + number % 5}th"
        mentions += said(number, leads[number % 6] + out, out)
        mentions += said(number, f"I return on {back}", back, turn=3) if number % 4 == 0 else []
    returns = [row for row, mention in enumerate(mentions) if mention.turn == 3]
    assert returns in by_roles(mentions, [list(range(len(mentions)))])


@pytest.mark.parametrize(
    ("one", "other", "are_rivals"),
    [
        (("for 2 people", ""), ("with 2 checked bags", ""), True),
        (("2", "How many nights?"), ("2", "And how many rooms do you need?"), True),
        (("for 2 people", ""), ("I need 2 balcony seats", ""), False),
        (("with 2 bags", ""), ("with 2 suitcases", ""), False),
    ],
)
def test_counts_of_different_things_are_rivals_even_if_no_dialogue_has_both(one, other, are_rivals):
    turns = [one, other] * 4
    known = facts([m for n, (text, asked) in enumerate(turns) for m in said(n, text, "2", question=asked)])
    assert (known.rivals[known.cue[0], known.cue[1]] > 0) == are_rivals


def test_a_second_try_and_a_list_are_no_roles():
    mentions = []
    for number in range(40):
        mentions += said(number, "deliver ham and olives", "ham", "olives", question="Which toppings?")
        mentions += said(number, "take onions", "onions", question="Sorry, we are out. Any other filling?", turn=3)
    rows = list(range(len(mentions)))
    assert by_roles(mentions, [rows]) == [rows]


def slot_of(values, question=""):
    mentions = [own for n, value in enumerate(values) for own in said(n, f"in {value}", value, question=question)]
    return draft(list(range(len(values))), mentions, {value: value for value in values})


@pytest.mark.parametrize(
    ("values", "is_slot"),
    [
        (["plan"] * 6 + ["data plan"] * 3 + ["plans"], False),
        (["milk"] * 4 + ["oat milk", "soy milk", "whole milk"] * 2, True),
        (["checking", "savings"] * 5, True),
        (["smoking", "smoking", "non-smoking"] * 3, True),
        (["economy", "economy", "premium economy"] * 3, True),
        (["spicy", "spicy", "not spicy", "extra spicy"] * 3, True),
    ],
)
def test_one_thing_in_more_or_fewer_words_is_no_choice(values, is_slot):
    assert slot_of(values).offers_choice == is_slot


@pytest.mark.parametrize(
    ("values", "is_topic"),
    [
        ("insurance, insurance claim, insurance card, car insurance, insurance proof", True),
        ("window seat, aisle seat, middle seat", False),
        ("milk, oat milk, soy milk", False),
        ("size small, size medium, size large", False),
        ("every day, every week, every month", False),
        ("coffee, coffee cake, tea, juice", False),
    ],
)
def test_phrases_about_one_thing_are_a_topic(values, is_topic):
    assert slot_of(values.split(", ") * 2).is_topic == is_topic


@pytest.mark.parametrize(
    ("log_size", "group_size", "belongs", "question", "is_dropped"),
    [
        (1000, 10, 0.4, "", True),
        (1000, 10, 0.9, "", False),
        (1000, 100, 0.4, "", False),
        (800, 10, 0.4, "", False),
        (1000, 10, 0.4, "Where to?", False),
    ],
)
def test_a_group_is_a_jumble_only_if_small_and_doubtful_in_a_long_log_with_no_questions(
    log_size, group_size, belongs, question, is_dropped
):
    values = [f"v{number}" for number in range(log_size)]
    mentions = [own for n, value in enumerate(values) for own in said(n, value, value, question=question)]
    grouping = Grouping(np.zeros(log_size, int), np.full(log_size, belongs), {})
    assert _is_a_jumble(slot_of(values[:group_size]), grouping, facts(mentions)) == is_dropped


def test_countries_and_states_are_parted_unless_they_answer_a_question(sentences):
    countries, states = set(Places.countries[::3]), set(Places.states)
    values = sorted(countries | states)
    parts = [{values[row] for row in rows} for rows in by_sorts(slot_of(values), sentences)]
    for sort in (countries, states):
        part = max(parts, key=lambda part: len(part & sort))
        assert len(part & sort) > 0.9 * len(part) and len(part & sort) > 0.6 * len(sort)
    assert sum(map(len, parts)) == len(values)
    assert len(by_sorts(slot_of(values, question="Where to?"), sentences)) == 1
    assert len(by_sorts(slot_of(sorted(countries)), sentences)) == 1


@pytest.mark.parametrize(
    ("values", "question", "name"),
    [
        ("Ljubljana, Porto, Gdansk, Lyon", "", "city"),
        ("Ljubljana, Porto, Gdansk, Lyon", "Which town?", "town"),
        ("violet, beige, dark green, light blue", "", "colour"),
        ("Skoda, Peugeot, Mazda, Fiat", "", "car_make"),
        ("Ingrid, Kofi, Mateo, Ruth", "What is your name?", "customer_name"),
        ("31, 8, 64", "How old is the rider?", "age"),
        ("2 kg, 500 g, 3 kg", "", "weight"),
        ("2, 4, 3", "How many nights?", "nights"),
    ],
)
def test_a_name_is_the_word_of_the_question_or_else_the_sort_of_the_values(sentences, values, question, name):
    mentions = [m for n, value in enumerate(values.split(", ") * 2) for m in said(n, value, value, question=question)]
    kind = "number" if values[0].isdigit() else "open"
    assert slot_name(mentions, kind, set(), sentences).identifier == name


@pytest.fixture(scope="module")
def sentences():
    return SentenceEncoder()
