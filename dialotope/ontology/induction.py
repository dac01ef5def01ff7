"""From mentions and requests to all that `extract` finds: terms, slots and intents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from torch import Tensor

from ..datasets_scripts.dialogue import Dialogue, Turn
from ..modeling.schema import Ontology
from ..modeling.values import value_key
from .domains import domain_members, name_domains
from .evidence import Facts
from .findings import Doubt, Findings, Term
from .grouping import Grouping, group, smallest_slot
from .halves import wholes
from .intents import discover_intents, link_slots
from .judges import Judges
from .mentions import Mention, example
from .mixtures import by_sorts
from .namesakes import told_apart
from .naming import asked_for_others, slot_name
from .phrases import singular
from .requests import Opening, opening
from .roles import by_roles
from .sentences import SentenceEncoder
from .slots import Draft, draft, finished, words_of_values
from .variants import canonical_spellings, restatements

_SAYS_BACK, _NEVER = 0.15, 0.08  # shares of mentions
_FEW_VALUES = 6
_IN_PASSING = 0.3  # of the mentions of the domain's largest slot
_LONG_LOG, _SMALL = 1000, 0.02  # mentions, and a share of them
_DOUBTFUL_SLOT = 0.6  # the mean probability that its mentions belong in it
_DOUBTFUL_VALUE = 0.4  # a value is worth a look if it is less likely than this to belong


def usual_spellings(mentions: Sequence[Mention]) -> dict[str, str]:
    return canonical_spellings(Counter(mention.value for mention in mentions))


def masked_openings(dialogues: Iterable[Dialogue], mentions: Sequence[Mention]) -> list[Opening | None]:
    """Each dialogue's request, as masked as its mentions are. Every private detail that a user gave is a mention."""
    masked: dict[int, dict[int, str]] = defaultdict(dict)
    for mention in mentions:
        if mention.private:
            masked[mention.dialogue][mention.turn] = mention.text
    openings = []
    for at, dialogue in enumerate(dialogues):
        turns = list(dialogue.turns)
        for index, text in masked.get(at, {}).items():
            turns[index] = Turn(turns[index].speaker, text)
        openings.append(opening(turns))
    return openings


def _groups(mentions: Sequence[Mention], grouping: Grouping) -> list[list[int]]:
    """The rows of each slot's mentions. Private details go by their kind, and never with ordinary values."""
    members: dict[int | str, list[int]] = defaultdict(list)
    for row, (mention, label) in enumerate(zip(mentions, grouping.labels.tolist())):
        if mention.private or label >= 0:
            members[mention.private or label].append(row)
    groups = [rows for rows in members.values() if len(rows) >= smallest_slot(len(mentions))]
    return sorted(groups, key=len, reverse=True)


def _families(members: list[Draft]) -> list[list[Draft]]:
    """Slots of one domain, gathered by whether they hold like values."""
    families: list[list[Draft]] = []
    for own in members:
        family = next((family for family in families if family[0].is_like(own)), None)
        if family is None:
            families.append([own])
        else:
            family.append(own)
    return families


def _with_roles(members: list[Draft], mentions: Sequence[Mention], spelt: dict[str, str]) -> list[Draft]:
    parts = [part for family in _families(members) for part in by_roles(mentions, [own.rows for own in family])]
    drafts = [draft(rows, mentions, spelt) for rows in sorted(parts, key=len, reverse=True)]
    return [own for own in drafts if own.offers_choice]


def _with_sorts(
    members: list[Draft], mentions: Sequence[Mention], spelt: dict[str, str], encoder: SentenceEncoder
) -> list[Draft]:
    drafts = []
    for own in members:
        parts = by_sorts(own, encoder)
        drafts += [own] if len(parts) == 1 else [draft(rows, mentions, spelt) for rows in parts]
    return sorted(drafts, key=lambda own: -len(own.rows))


def _is_small_talk(own: Draft, largest: Draft, facts: Facts) -> bool:
    """A few things that users mention in passing. A system that says values back neither says these nor asks."""
    is_unheeded = facts.echoed.mean() >= _SAYS_BACK and facts.echoed[own.rows].mean() < _NEVER
    is_unasked = not own.name.asked and facts.alone[own.rows].mean() < _NEVER
    return (
        is_unheeded
        and is_unasked
        and len(own.values) <= _FEW_VALUES
        and len(own.rows) < _IN_PASSING * len(largest.rows)
    )


def _is_a_jumble(own: Draft, grouping: Grouping, facts: Facts) -> bool:
    """A small group whose values are doubtful on the whole, in a long log that has no questions to bear it out."""
    is_small = len(own.rows) < _SMALL * len(facts.asked) and len(facts.asked) >= _LONG_LOG
    return is_small and facts.asked.mean() < _NEVER and grouping.belongs[own.rows].mean() < _DOUBTFUL_SLOT


def _name_slots(domains: list[list[Draft]], encoder: SentenceEncoder) -> None:
    of_values = words_of_values(list(chain(*domains)))
    for members in domains:
        for own, for_others in zip(members, asked_for_others([own.mentions for own in members])):
            own.name = slot_name(own.mentions, own.kind, of_values, encoder, for_others)


def _in_order(drafts: list[Draft]) -> list[Draft]:
    """By domain, the largest first, with the sensitive slots last."""
    sizes: Counter[str] = Counter()
    for own in drafts:
        sizes[own.domain] += len(own.rows)
    return sorted(drafts, key=lambda own: (bool(own.private), -sizes[own.domain], own.domain, -len(own.rows)))


def _domains(
    mentions: Sequence[Mention], vectors: Tensor, spelt: dict[str, str], judges: Judges, encoder: SentenceEncoder
) -> tuple[list[list[Draft]], Grouping]:
    """The slots of each domain, with their own names, and how the mentions were grouped."""
    facts = Facts(mentions, [spelt[mention.value] for mention in mentions])
    grouping = group(vectors, facts, judges)
    drafts = [draft(rows, mentions, spelt) for rows in _groups(mentions, grouping)]
    domains = [[own] for own in drafts if own.private]  # a private detail is the same in every domain
    for members in domain_members([own for own in drafts if not own.private], vectors, facts):
        kept = [own for own in members if not own.is_topic and not _is_a_jumble(own, grouping, facts)]
        domains.append([draft(rows, mentions, spelt) for rows in wholes(kept, vectors)])
    domains = [_with_sorts(_with_roles(members, mentions, spelt), mentions, spelt, encoder) for members in domains]
    _name_slots(domains, encoder)
    heeded = ([own for own in members if not _is_small_talk(own, members[0], facts)] for members in domains)
    return list(filter(None, heeded)), grouping


def _stand_in_nouns(mentions: Sequence[Mention], drafts: Iterable[Draft]) -> list[str | None]:
    """What stands for each mention in a request. A common word that is in no slot stays, and other such terms go."""
    nouns = [None if mention.value.islower() and not mention.private else "" for mention in mentions]
    for own in drafts:
        noun = own.name.noun if own.kind in ("open", "closed") and not own.private else ""
        for row in own.rows:
            nouns[row] = noun
    return nouns


def _settled(drafts: list[Draft], mentions: Sequence[Mention], spelt: dict[str, str]) -> list[Draft]:
    """The slots once namesakes are told apart or joined. Values that only restate others are noted in `spelt`."""
    namesakes = told_apart(sorted(drafts, key=lambda own: -len(own.rows)))
    counts = Counter(spelt[mention.value] for mention in mentions)
    restated: dict[str, str] = {}
    for own in drafts:
        if own.kind in ("open", "closed"):
            nouns = {own.name.noun, singular(own.domain)}
            restated |= restatements([value.text for value in own.values], counts, nouns, closed=own.kind == "closed")
    spelt |= {spelling: restated[usual] for spelling, usual in spelt.items() if usual in restated}
    whole = []
    for same in namesakes:
        joined = draft(sorted(row for own in same for row in own.rows), mentions, spelt)
        whole.append(replace(joined, domain=same[0].domain, name=same[0].name))
    return _in_order([own for own in whole if own.offers_choice])


def _slot_doubts(drafts: list[Draft], grouping: Grouping) -> dict[str, Doubt]:
    guess = Doubt(0.6, "The logs have no word for it, so its name is a guess.")
    doubts = {own.full_name: guess for own in drafts if own.name.guessed}
    names = {int(grouping.labels[own.rows[0]]): own.full_name for own in drafts if not own.private}
    for label, (twin, chance) in grouping.twins.items():
        if label in names and twin in names and names[label] != names[twin]:
            doubts[names[label]] = Doubt(0.5 + chance, "It may be one with another slot.", names[twin])
    return doubts


def _value_doubts(drafts: list[Draft], values: list[str], grouping: Grouping) -> dict[tuple[str, str], Doubt]:
    doubts = {}
    for own in drafts:
        name = own.full_name
        for row, chance in zip(own.rows, grouping.belongs[own.rows].tolist()):
            if chance < _DOUBTFUL_VALUE and not own.private:
                doubts[name, values[row]] = Doubt(1 - chance, "It is unlike the slot's other values.")
    return doubts


def _terms(mentions: Sequence[Mention], values: Sequence[str], slots: Sequence[str], quote: bool) -> list[Term]:
    members = defaultdict(list)
    for row, value in enumerate(values):
        if not mentions[row].private:
            members[value].append(row)
    terms = []
    for text, rows in members.items():
        own = [mentions[row] for row in rows]
        in_a_sentence = [mention for mention in own if len(mention.text) > len(text) + 12]
        best = max(in_a_sentence or own, key=lambda mention: mention.score)
        its_slots = Counter(slots[row] for row in rows if slots[row])
        term = Term(
            text=text,
            count=len(own),
            dialogues=len({mention.dialogue for mention in own}),
            score=round(sum(mention.score for mention in own) / len(own), 3),
            slot=max(its_slots, key=its_slots.__getitem__, default=""),
            example=example(best).text if quote else "",
            mentions=rows,
        )
        terms.append(term)
    return sorted(terms, key=lambda term: (-term.count, -term.score, value_key(term.text)))


def induce(
    mentions: list[Mention],
    vectors: Tensor,
    openings: Sequence[Opening | None],
    judges: Judges,
    encoder: SentenceEncoder,
    quote: bool = True,
) -> Findings:
    """`openings` has an entry for each dialogue. Without `quote`, no term, slot or intent quotes the logs."""
    findings = Findings(Ontology(), [], mentions, [""] * len(mentions), vectors)
    spelt = usual_spellings(mentions)
    domains, grouping = _domains(mentions, vectors, spelt, judges, encoder) if mentions else ([], None)
    discovery = discover_intents(openings, mentions, _stand_in_nouns(mentions, chain(*domains)), encoder)
    if grouping:
        public = [members for members in domains if not members[0].private]
        name_domains(public, openings, discovery.requests, encoder)
        drafts = _settled(list(chain(*domains)), mentions, spelt)
        values = [spelt[mention.value] for mention in mentions]
        for own in drafts:
            name = own.full_name
            for row in own.rows:
                findings.mention_slots[row] = name
        findings.ontology.slots = [finished(own, drafts, quote) for own in drafts]
        findings.terms = _terms(mentions, values, findings.mention_slots, quote)
        findings.slot_doubts = _slot_doubts(drafts, grouping)
        findings.value_doubts = _value_doubts(drafts, values, grouping)
    link_slots(discovery, mentions, findings.mention_slots)
    if not quote:
        for intent in discovery.intents:
            intent.examples = []
    findings.ontology.intents, findings.requests, findings.intent_doubts = discovery
    return findings
