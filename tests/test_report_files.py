"""What report.html and terms.csv hold, with no browser."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import pytest
from conftest import EXAMPLE
from reports import page_data, written_findings, written_page

import dialotope
from benchmarks.speed.report import made_up
from dialotope import Dialogue, Turn
from dialotope.privacy.masker import Masker
from dialotope.report import content
from dialotope.report.screening import Screen
from dialotope.report.spreadsheet import as_text, terms_csv


@pytest.fixture(scope="module")
def written():
    return written_findings()


def rows(text):
    return {row["term"]: row for row in csv.DictReader(io.StringIO(text))}


def test_a_spreadsheet_finds_no_formula(written):
    findings = written[1]
    term = replace(findings.terms[0], text="=1+1", example="@SUM(A1)", slot="-slot")
    (row,) = rows(terms_csv(replace(findings, terms=[term]))).values()
    assert (row["term"], row["example"], row["slot"]) == ("'=1+1", "'@SUM(A1)", "'-slot")
    assert list(map(as_text, ["-2", " @a", "a;=b", "\r+c", "a-b"])) == ["'-2", "' @a", "a;'=b", "' +c", "a-b"]


def test_the_spreadsheet_divides_a_count_as_the_ontology_does(written):
    findings = written[1]
    row = rows(terms_csv(findings))["Leeds"]
    assert (row["count"], row["count_by_slot"]) == ("8", "town: 7, (no slot): 1")
    assert findings.ontology.value_counts()[0]["Leeds"] == 7


def test_what_was_said_for_a_sensitive_slot_is_not_in_the_page(written):
    html = written_page(*written)
    assert "••••••••••, got it" in html
    assert "opensesame" not in html


def test_a_masked_id_gives_the_conversations_place_in_the_logs(written, tagger):
    held = {number: Dialogue(name, [Turn("user", "hello")]) for number, name in ((7, "jo@example.com"), (2, "c2"))}
    screened = Screen(written[1], Masker(tagger)).dialogues(held)
    assert {number: dialogue.id for number, dialogue in screened.items()} == {7: "masked-8", 2: "c2"}


def test_without_examples_nobody_is_quoted(written):
    corpus, findings = written
    ontology = findings.ontology
    slots = [replace(slot, examples=[]) for slot in ontology.slots]
    intents = [replace(intent, examples=[]) for intent in ontology.intents]
    bare = replace(findings, ontology=replace(ontology, slots=slots, intents=intents))
    quotations = ["Where from", "I want a", "refund my", "chat-1", "nothing", "at last", "word word"]

    def quoted(examples):
        text = str(page_data(written_page(corpus, bare, examples))) + terms_csv(bare, examples)
        return [quotation for quotation in quotations if quotation in text]

    assert quoted(examples=True) == quotations
    assert quoted(examples=False) == []


def test_a_full_page_keeps_its_size_and_a_true_quote_for_every_value(monkeypatch):
    corpus, findings = made_up(user_turns=8000, term_count=2000)
    monkeypatch.setattr(content, "map_rows", lambda *_: [])
    monkeypatch.setattr(content, "_LEAST_QUOTE_BYTES", 0)
    monkeypatch.setattr(content, "_BYTES", 1_000_000)
    data = content.content(corpus, findings, masker=None, topology=False, examples=True)
    assert 990_000 < len(content.encoded(data)) <= 1_000_000

    dialogues, counts = list(corpus), Counter()
    for term, _, _, _, _, *uses in data["entries"]:
        text = data["terms"][term][0]
        counts[text] += sum(use[1] for use in uses)
        quotes = [quote for use in uses for quote in use[2:]]
        assert quotes
        for dialogue, turn, _, before, said, after in quotes:
            assert f"{before}{said or text}{after}".strip("…") in dialogues[dialogue].turns[turn].text
    assert counts == {term.text: term.count for term in findings.terms}


def test_extract_without_examples_writes_no_sentence_of_the_logs(cli, tmp_path):
    assert cli("extract", EXAMPLE, "-o", tmp_path, "--no-examples", "--no-topology")[0] == 0
    turns = [turn.text for dialogue in dialotope.read(EXAMPLE) for turn in dialogue.turns]
    sentences = {sentence for turn in turns for sentence in re.split(r"[.?!] ?", turn) if len(sentence.split()) > 3}
    for name in ("terms.csv", "ontology.json", "report.html"):
        text = (tmp_path / name).read_text("utf-8")
        assert "Leeds" in text
        assert [sentence for sentence in sentences if sentence in text] == []
