"""From the general tracker's logits to what each slot holds: kinds bind, and one mention fills one slot."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .general_choices import chosen_offer
from .general_cues import is_part_of_a_name, is_turned_down, naming_bonus
from .general_heads import ACTIONS, CLEAR, DONT_CARE, KEEP, LONGEST_SPAN, UPDATE
from .general_rows import Layout, items_of
from .general_slots import SlotText, admits
from .parsing import parse_value
from .sign_offs import SIGN_OFF
from .steps import NEVER, Mention, Outcome, mention_at
from .values import DONTCARE, LIST_SEPARATOR, value_key

_SPANS, _LIST_SPANS = 12, 40  # the likeliest, which are looked at
_UNLIKELY = 0.02  # a change below this probability is not worth reading
_MEANT_FOR_BOTH = 0.97  # the probability that a slot needs to share a mention with a likelier one
_SURELY_SAID = 0.5
_CHOSEN = 0.9  # the probability of an offer that the user's words single out
_REACH = 3  # words
_TOPIC_MARGIN = 3.0  # a domain whose topic logit is this far below the highest has half of its chance to change


class Candidate(NamedTuple):
    value: str
    probability: float  # given that the slot is updated
    mentions: list[Mention]


class Proposal(NamedTuple):
    """What the model would do with one slot."""

    slot: SlotText
    actions: list[float]  # the probability of each
    candidates: list[Candidate]  # the likeliest first; for a list, all of its items
    topic: float = 0.0  # the logit that the turn is about its domain


def _without_sign_off(mention: Mention) -> Mention:
    place, first, last = mention
    while last > first and SIGN_OFF.fullmatch(place.utterance.words[last]):
        last -= 1
    return Mention(place, first, last)


def _top_spans(layout: Layout, logits: Tensor, count: int) -> Iterator[tuple[Mention, float]]:
    scores, columns = logits.topk(min(count, len(logits)))
    for score, column in zip(scores.tolist(), columns.tolist()):
        if score > NEVER / 2:
            first, extra = divmod(column, LONGEST_SPAN)
            yield _without_sign_off(mention_at(layout.places, first, first + extra)), score


def _said(layout: Layout, number: int, span_logits: Tensor) -> list[Candidate]:
    """The likeliest texts. The mentions of one value add up, and the likeliest of them spells it."""
    spans = list(_top_spans(layout, span_logits.log_softmax(-1), _SPANS))
    if chosen := chosen_offer(layout, spans):
        return [Candidate(chosen.text, _CHOSEN, [chosen])]
    weights = [(mention, math.exp(logit + naming_bonus(layout, number, mention))) for mention, logit in spans]
    unranked = max(0.0, 1 - sum(math.exp(logit) for _, logit in spans))
    total = unranked + sum(weight for _, weight in weights)
    found: dict[str, Candidate] = {}
    for mention, weight in sorted(weights, key=lambda pair: -pair[1]):
        first = found.get(key := value_key(mention.text), Candidate(mention.text, 0.0, []))
        found[key] = Candidate(first.value, first.probability + weight / total, [*first.mentions, mention])
    return sorted(found.values(), key=lambda candidate: -candidate.probability)


def _longest_listed(slot: SlotText, mention: Mention) -> str:
    """The value that a mention spells, or a longer one that it is part of: "economy" of "premium economy"."""
    place, first, last = mention
    around = [
        Mention(place, start, end)
        for start in range(max(0, first - _REACH), first + 1)
        for end in range(last, min(last + _REACH + 1, place.words))
    ]
    keys = [value_key(wider.text) for wider in around]
    return slot.spellings[max((key for key in keys if key in slot.spellings), key=len)]


def _chosen(layout: Layout, number: int, said: list[Candidate], option_logits: Tensor) -> list[Candidate]:
    """A closed slot's values. If it points at one of them, or at a number that is none of them, that settles it."""
    slot, chances = layout.slots[number], option_logits.softmax(-1).tolist()
    mentions = {slot.spellings.get(value_key(text)): own for text, _, own in reversed(said)}
    if said and said[0].probability > _SURELY_SAID and not slot.answers_yes_or_no:
        text, _, own = said[0]
        if value_key(text) in slot.spellings:
            return [Candidate(_longest_listed(slot, own[0]), 1.0, own)]
        if slot.numbers and (amount := parse_value(text, "number")) is not None:
            return [Candidate(value, 1.0, own) for known, value in slot.numbers if known == amount]
    options = [(option.value, chance) for option, chance in zip(layout.options, chances) if option.slot == number]
    candidates = [Candidate(value, chance, mentions.get(value, [])[:1]) for value, chance in options]
    return sorted(candidates, key=lambda candidate: -candidate.probability)


def _listed(layout: Layout, number: int, span_logits: Tensor, option_logits: Tensor) -> list[Candidate]:
    """Each possible item of a list, with its own probability. The logits count from the slot's threshold."""
    chances = option_logits.sigmoid().tolist()
    items = [Candidate(o.value, chance, []) for o, chance in zip(layout.options, chances) if o.slot == number]
    spans: list[Candidate] = []
    for mention, logit in () if layout.slots[number].closed else _top_spans(layout, span_logits, _LIST_SPANS):
        is_free = not any(mention.overlaps(other.mentions[0]) for other in spans)
        if is_free and (logit > 0 or not spans) and admits(layout.slots[number].kind, mention.text):
            spans.append(Candidate(mention.text, 1 / (1 + math.exp(min(-logit, 50))), [mention]))
    return items + sorted(spans, key=lambda span: span.mentions[0].start)


def proposals(layout: Layout, output: Mapping[str, Tensor], action_bias: Mapping[str, float]) -> list[Proposal]:
    """`output` has the logits of this layout's row alone."""
    bias = torch.tensor([action_bias.get(action, 0.0) for action in ACTIONS])
    found = []
    for number, (slot, actions) in enumerate(zip(layout.slots, (output["logits"] + bias).softmax(-1).tolist())):
        spans, options = output["span_logits"][number], output["option_logits"][number]
        if actions[UPDATE] < _UNLIKELY:
            candidates = []
        elif slot.multiple:
            threshold = output["thresholds"][number]
            candidates = _listed(layout, number, spans - threshold, options - threshold)
        elif slot.closed:
            said = _said(layout, number, spans)
            pointed = said[0].mentions[0] if said else None
            candidates = _chosen(layout, number, said, options)
            candidates = [] if candidates and is_part_of_a_name(layout, candidates[0].value, pointed) else candidates
        else:
            candidates = [candidate for candidate in _said(layout, number, spans) if admits(slot.kind, candidate.value)]
        if slot.multiple:
            candidates = [c._replace(probability=0.0) if is_turned_down(layout, c.value) else c for c in candidates]
        elif not (slot.closed and slot.answers_yes_or_no):
            candidates = [candidate for candidate in candidates if not is_turned_down(layout, candidate.value)]
        found.append(Proposal(slot, actions, candidates, float(output["topic_logits"])))
    return found


def _new_list(slot: SlotText, held: str | None, candidates: Sequence[Candidate]) -> Candidate:
    """Items that stay keep their order, and those too old to be shown stay too."""
    before = {value_key(item): item for item in items_of(slot, held) if item != DONTCARE}
    judged = {value_key(c.value): c for c in reversed(candidates)}  # a held item's own verdict comes first
    kept = {key: item for key, item in before.items() if key not in judged or judged[key].probability > 0.5}
    added = [c for key, c in reversed(judged.items()) if key not in before and c.probability > 0.5]
    if not added and len(kept) == len(before):  # an update changes something, so the nearest miss is taken
        added = sorted((c for key, c in judged.items() if key not in before), key=lambda c: -c.probability)[:1]
        added = [candidate for candidate in added if candidate.probability > 0.1]
    added.sort(key=candidates.index)
    probability = math.prod(max(c.probability, 1 - c.probability) for c in judged.values())
    text = LIST_SEPARATOR.join([*kept.values(), *(candidate.value for candidate in added)])
    return Candidate(text, probability, [])


def _outcome(proposal: Proposal, held: str | None, taken: list[Mention]) -> Outcome:
    """Adds the mentions of a new value to `taken`."""
    slot, actions, candidates, _ = proposal
    if slot.multiple:
        candidates = [_new_list(slot, held, candidates)] if candidates else []

    def is_free(candidate: Candidate) -> bool:
        shared = any(mine.overlaps(other) for mine in candidate.mentions[:1] for other in taken)
        return not shared or actions[UPDATE] * candidate.probability > _MEANT_FOR_BOTH

    same = [c for c in candidates if value_key(c.value) == value_key(held or "")]
    others = [c for c in candidates if c not in same and is_free(c)]
    chances = list(actions)
    chances[KEEP] += actions[UPDATE] * sum(candidate.probability for candidate in same)
    chances[UPDATE] *= bool(others) if slot.multiple else sum(candidate.probability for candidate in others)
    action = max(range(len(ACTIONS)), key=chances.__getitem__)
    if action == UPDATE and chances[UPDATE] > _UNLIKELY:
        taken += others[0].mentions[:1]
        return Outcome(others[0].value or None, actions[UPDATE] * others[0].probability)
    if action in (DONT_CARE, CLEAR) and chances[action] > _SURELY_SAID:
        return Outcome(DONTCARE if action == DONT_CARE else None, chances[action])
    return Outcome(held, chances[KEEP])


def _weighed_by_topic(found: Sequence[Proposal]) -> Iterator[Proposal]:
    """Domains compete for a turn, since each row is read alone and would take any date or place for its own.

    A slot with no domain belongs to every topic.
    """
    topics: dict[str, float] = {}
    for slot, _, _, topic in found:
        if slot.domain:
            topics[slot.domain] = max(topic, topics.get(slot.domain, topic))
    highest = max(topics.values(), default=0.0)
    for proposal in found:
        behind = highest - topics.get(proposal.slot.domain, highest)
        share = (1 + math.exp(-_TOPIC_MARGIN)) / (1 + math.exp(min(behind - _TOPIC_MARGIN, 50)))
        actions = [share * chance for chance in proposal.actions]
        actions[KEEP] += 1 - share
        yield proposal._replace(actions=actions)


def outcomes(found: Sequence[Proposal], state: Mapping[str, str], ignored: set[str]) -> dict[str, Outcome]:
    """The surest slots choose first. `ignored` has the keys of terms that are never values."""

    def sureness(proposal: Proposal) -> float:
        return proposal.actions[UPDATE] * max((c.probability for c in proposal.candidates), default=0.0)

    taken: list[Mention] = []
    decided = {}
    for slot, actions, candidates, _ in sorted(_weighed_by_topic(found), key=sureness, reverse=True):
        allowed = [candidate for candidate in candidates if value_key(candidate.value) not in ignored]
        decided[slot.name] = _outcome(Proposal(slot, actions, allowed), state.get(slot.name), taken)
    return {proposal.slot.name: decided[proposal.slot.name] for proposal in found}
