"""From the logits of TripPy's heads to the changes that they make to a state."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .configuration_tracker import ACTIONS, CLEAR, DONT_CARE, INFORM, NONE, REFER, SPAN
from .kinds import value_kind
from .parsing import clock_reading
from .refusals import is_refused
from .steps import NEVER, Memory, Mention, Outcome, Place, Row, Utterance, mention_at, spoken_by
from .trippy_rows import TripPyRows
from .value_labels import FUNCTION_WORDS, LONGEST_TIME, SlotLabels, label_key
from .values import DONTCARE

_LONGEST_SPAN, _CANDIDATES = 24, 6
_LONGEST_NAME = 5  # words; a longer span that is no known value has run over
_RIVAL = 4.0  # how far below the best logit a candidate may be


class TripPyLayout(NamedTuple):
    row: Row
    places: list[Place]
    state: dict[str, str]


class Proposal(NamedTuple):
    """A slot's change, before it is weighed against those of other slots."""

    labels: SlotLabels
    action: int
    chance: float  # that the slot changes
    values: list[str | None]  # the likeliest first; None for one that the slot cannot hold
    certainty: float  # of the first value's source


class TripPyTracking:
    """A tracker at work on the slots that it was trained on."""

    def __init__(self, rows: TripPyRows) -> None:
        self.rows, self.slots = rows, [labels.slot for labels in rows.labels]

    def layouts(self, memory: Memory, user: Utterance) -> list[TripPyLayout]:
        return [TripPyLayout(*self.rows.row(memory, user), memory.state)]

    def read(
        self, layouts: Sequence[TripPyLayout], inputs: Mapping[str, Tensor], output: Mapping[str, Tensor]
    ) -> list[dict[str, Outcome]]:
        """A slot changes when "none" is less likely than all else together, and then by its likeliest action."""
        logits = output["logits"].clone()
        for name, bias in self.rows.config.action_bias.items():
            logits[..., ACTIONS.index(name)] += bias
        chances = 1 - logits.softmax(-1)[..., NONE]
        changing, actions = chances > 0.5, logits[..., 1:].argmax(-1) + 1
        proposals: list[list[Proposal]] = [[] for _ in layouts]
        for (at, number), action in zip(changing.nonzero().tolist(), actions[changing].tolist()):
            own = {name: values[at, number] for name, values in output.items()}
            labels = self.rows.labels[number]
            values = self._values(labels, action, own, inputs["segment_ids"][at], layouts[at])
            proposals[at].append(Proposal(labels, action, float(chances[at, number]), values, _certainty(action, own)))
        return list(map(_settled, proposals))

    def _values(
        self, labels: SlotLabels, action: int, logits: Mapping[str, Tensor], segment_ids: Tensor, layout: TripPyLayout
    ) -> list[str | None]:
        _, places, state = layout
        if action in (CLEAR, DONT_CARE):
            return [DONTCARE if action == DONT_CARE else None]
        if action >= len(ACTIONS):
            return [_class_value(labels, action - len(ACTIONS), places[0])]
        if action == REFER:
            scores = zip(logits["refer_logits"].tolist(), (slot.name for slot in self.slots))
            others = [(score, state[name]) for score, name in scores if name in state and name != labels.slot.name]
            return _referred_values(labels, sorted(others, reverse=True))
        inside = spoken_by(segment_ids, "user" if action == SPAN else "system")
        spans = best_spans(logits["start_logits"], logits["end_logits"], inside)
        rivals = [(first, last) for score, first, last in spans if score > spans[0][0] - _RIVAL]
        return _said_values(labels, [mention_at(places, *tokens) for tokens in rivals])

    def decide(self, memory: Memory, readings: Sequence[dict[str, Outcome]]) -> dict[str, Outcome]:
        return readings[0]


def _certainty(action: int, logits: Mapping[str, Tensor]) -> float:
    if action not in (SPAN, INFORM, REFER):
        return 1.0
    source = logits["refer_logits" if action == REFER else "start_logits"]
    return float(logits["logits"].softmax(-1)[action] * source.softmax(-1).max())


def _settled(proposals: list[Proposal]) -> dict[str, Outcome]:
    """Of two slots that must differ, the surer takes the value, and the other its next best or none."""
    chosen: dict[str, str | None] = {}
    for labels, action, _, values, _ in sorted(proposals, key=lambda proposal: -proposal.certainty):
        taken = {chosen.get(other) for other in labels.differs_from} - {DONTCARE}
        value = _likeliest(labels, [value for value in values if value not in taken])
        if value or action == CLEAR:
            chosen[labels.slot.name] = value
    chances = {proposal.labels.slot.name: proposal.chance for proposal in proposals}
    return {name: Outcome(chosen[name], chance) for name, chance in chances.items() if name in chosen}


def best_spans(starts: Tensor, ends: Tensor, inside: Tensor) -> list[tuple[float, int, int]]:
    """The logit, first and last token of the likeliest spans that lie in one unbroken run of `inside`."""
    run = (~inside).cumsum(0)
    valid = (inside[:, None] & inside & (run[:, None] == run)).triu_().tril_(_LONGEST_SPAN)
    pairs = torch.where(valid, starts[:, None] + ends, -torch.inf).flatten()
    scores, cells = pairs.topk(min(_CANDIDATES, len(pairs)))
    found = zip(scores.tolist(), cells.tolist())
    return [(score, *divmod(cell, len(starts))) for score, cell in found if score > NEVER / 2]


def _class_value(labels: SlotLabels, index: int, user: Place) -> str | None:
    value = labels.values[index]
    mentions = [] if labels.boolean else [Mention(user, *run) for run in labels.find(value, user)]
    return None if mentions and all(is_refused(mention) for mention in mentions) else value


def _referred_values(labels: SlotLabels, others: list[tuple[float, str]]) -> list[str | None]:
    """`others` are the values of the other slots with their logits, the likeliest first."""
    rivals = [value for score, value in others if score > others[0][0] - _RIVAL]
    return list(map(labels.resolve, rivals))


def _said_values(labels: SlotLabels, mentions: list[Mention]) -> list[str | None]:
    """`mentions` are the rival spans, the likeliest first."""
    mentions = [mention for mention in mentions if any(map(str.isalnum, mention.text))]
    refused = [mention for mention in mentions if is_refused(mention)]
    mentions = [mention for mention in mentions if not any(mention.overlaps(other) for other in refused)]
    if labels.times:
        mentions = list(map(_whole_time, mentions))
    elif labels.snap and labels.slot.kind == "open":
        mentions = _same_name(list(map(_whole_name, mentions)), labels)
    return [labels.resolve(mention.text) for mention in mentions]


def _likeliest(labels: SlotLabels, values: list[str | None]) -> str | None:
    """The first value that the slot can hold, unless it would be a surprise and a rival would not."""
    possible = [value for value in values if value]
    return next(filter(labels.is_usual, possible), possible[0] if possible else None)


def _whole_time(mention: Mention) -> Mention:
    """The longest reading of a clock around a span, so that "7:30" takes in "in the evening"."""
    place, first, last = mention
    around = [
        Mention(place, start, end)
        for start in range(max(0, last - LONGEST_TIME), first + 1)
        for end in range(last, min(start + LONGEST_TIME, place.words))
    ]
    around.sort(key=lambda wider: wider.first - wider.last)
    readings = ((wider, clock_reading(wider.text)) for wider in around)
    return next((wider for wider, reading in readings if reading and reading.form == "spoken"), mention)


def _whole_name(mention: Mention) -> Mention:
    """With the capitalised words that follow a capitalised span, so that "Leicester" takes in "Square"."""
    place, first, last = mention
    words = place.utterance.words[: place.words]
    while last + 1 < len(words) and words[last].istitle() and _continues_a_name(words[last + 1]):
        last += 1
    return Mention(place, first, last)


def _continues_a_name(word: str) -> bool:
    return word.istitle() and len(word) > 1 and value_kind(word) is None and word.lower() not in FUNCTION_WORDS


def _same_name(mentions: list[Mention], labels: SlotLabels) -> list[Mention]:
    """The spans that name what the likeliest does. A known value elsewhere, or within a new name, is another thing."""
    if not mentions:
        return []
    best = mentions[0]
    if best.last - best.first >= _LONGEST_NAME or labels.resolve(best.text) is None:
        return mentions
    words, same = best.place.utterance.words, []
    for rival in mentions:
        cut_off = [words[at] for at in (rival.first - 1, rival.last + 1) if best.first <= at <= best.last]
        if rival.overlaps(best) and not any(_tells(word, labels) for word in cut_off):
            same.append(rival)
    return same


def _tells(word: str, labels: SlotLabels) -> bool:
    """Whether a word beside a name makes it another: "international" does, "please" and "Monday" do not."""
    return word.isalpha() and label_key(word) not in labels.fillers and value_kind(word) is None
