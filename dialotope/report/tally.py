"""Sorts the mentions by term, slot and the question that they answer, which are the pieces that an edit can move."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from ..ontology.findings import Findings, Term
from .screening import Screen

NONE = -1  # in place of the number of a term, a slot or a question
_QUESTIONS = 6  # for each slot
_LONGEST_QUESTION = 200
_ASKING = re.compile(
    r"\?\W?$|^(?:what|which|when|where|who|how)\b|\b(?:please|tell me|let me know|need|give|provide|enter)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


@dataclass(slots=True, eq=False)
class Use:
    """The mentions of an entry that answer one of its slot's usual questions, or none of them."""

    question: int
    mentions: list[int]


@dataclass(slots=True)
class Entry:
    """A term in one slot, or in none. A slot's private mentions are one entry with no term."""

    term: int
    slot: int
    text: str = ""
    spellings: list[str] = field(default_factory=list)  # besides its text
    mentions: list[int] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)


@dataclass
class Tally:
    terms: list[Term]  # those that the page lists
    entries: list[Entry]  # each slot's values in the ontology's order, then the others
    questions: list[str]

    @property
    def uses(self) -> list[Use]:
        return [use for entry in self.entries for use in entry.uses]


def tally(findings: Findings, most_terms: int, screen: Screen | None) -> Tally:
    """Every value of a slot is kept, and terms that are in no slot make up the rest of `most_terms`.

    Without a `screen` to pass them through, no questions are kept.
    """
    terms = _listed_terms(findings, most_terms)
    entries = _entries(findings, terms)
    questions, answered = _usual_questions(findings, screen) if screen else ([], {})
    for entry in entries:
        by_question = defaultdict(list)
        for mention in entry.mentions:
            by_question[answered.get(mention, NONE)].append(mention)
        entry.uses = [Use(question, mentions) for question, mentions in by_question.items()]
    return Tally(terms, entries, questions)


def _listed_terms(findings: Findings, most: int) -> list[Term]:
    values = {value.text for slot in findings.ontology.slots for value in slot.values}
    others = [term.text for term in findings.terms if term.text not in values]
    left_out = set(others[max(most - len(values), most // 20) :])
    return [term for term in findings.terms if term.text not in left_out]


def _entries(findings: Findings, terms: list[Term]) -> list[Entry]:
    slots = findings.ontology.slots
    slot_numbers = {slot.name: number for number, slot in enumerate(slots)} | {"": NONE}
    term_numbers = {term.text: number for number, term in enumerate(terms)}
    term_of = [NONE] * len(findings.mentions)
    for number, term in enumerate(terms):
        for mention in term.mentions:
            term_of[mention] = number

    entries: dict[tuple[int, int], Entry] = {}
    for number, slot in enumerate(slots):
        for value in slot.values:
            place = (term_numbers[value.text], number)
            entries[place] = Entry(*place, value.text, value.variants)
    for mention, (number, name) in enumerate(zip(term_of, findings.mention_slots)):
        place = (number, slot_numbers[name])
        if place not in entries:
            entries[place] = Entry(*place)
        entries[place].mentions.append(mention)
    entries.pop((NONE, NONE), None)

    for entry in entries.values():
        if entry.slot == NONE:
            entry.text = terms[entry.term].text
            spellings = dict.fromkeys(findings.mentions[mention].value for mention in entry.mentions)
            entry.spellings = [spelling for spelling in spellings if spelling != entry.text]
    return list(entries.values())


def _usual_questions(findings: Findings, screen: Screen) -> tuple[list[str], dict[int, int]]:
    """Each slot's usual questions, and for each mention that answers one, its place among them."""
    answers: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, (mention, slot) in enumerate(zip(findings.mentions, findings.mention_slots)):
        if slot and (question := _last_question(screen.question(mention))):
            answers[slot][question].append(number)

    questions: list[str] = []
    answered: dict[int, int] = {}
    for by_question in answers.values():
        counts = Counter({question: len(mentions) for question, mentions in by_question.items()})
        leading = counts.most_common(_QUESTIONS)
        repeated = [question for question, count in leading if count > 1]
        for question in repeated or [question for question, _ in leading]:
            answered |= dict.fromkeys(by_question[question], len(questions))
            questions.append(question)
    return questions, answered


@lru_cache(maxsize=1 << 12)
def _last_question(turn: str) -> str:
    """The last sentence of an agent's turn that asks for something."""
    sentences = _SENTENCE_END.split(turn[-4 * _LONGEST_QUESTION :].strip())
    last = next(filter(_ASKING.search, reversed(sentences)), "")
    return last if len(last) <= _LONGEST_QUESTION else ""
