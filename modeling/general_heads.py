"""The general tracker's heads. None has a slot's dimension: a slot is the mean state of its name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.utils import ModelOutput

from .general_rows import PADDING, SHARED, Part
from .steps import NEVER, WORD_END, WORD_START

ACTIONS = ("keep", "dontcare", "clear", "update")
KEEP, DONT_CARE, CLEAR, UPDATE = range(len(ACTIONS))
LONGEST_SPAN = 24  # pieces
IGNORED = -100
_POINTER_SIZE = 128
_SPAN_PRIOR, _OPTION_PRIOR = -8.0, -3.0  # so that an untrained slot, with hundreds of spans to choose from, keeps
_POINTING_WEIGHT = 0.3  # of a closed slot's loss for finding where its value is said


class Structure(NamedTuple):
    """What the tokens of a batch stand for; see `general_rows`."""

    parts: Tensor  # (batch, tokens), as are the next four
    slot_ids: Tensor
    run_ids: Tensor  # a span lies within one run, and 0 is none
    word_edges: Tensor
    option_ids: Tensor
    option_slots: Tensor  # (batch, options): the slot of each, from 1
    closed: Tensor  # (batch, slots), as is the next
    multiple: Tensor

    @classmethod
    def of(cls, batch: Mapping[str, Tensor]) -> Self:
        return cls(batch["mark_ids"][..., 0], *(batch[name] for name in cls._fields[1:]))


@dataclass
class GeneralOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, slots, actions)
    span_logits: Tensor | None = None  # (batch, slots, tokens × LONGEST_SPAN): by first token, and then length
    option_logits: Tensor | None = None  # (batch, slots, options)
    thresholds: Tensor | None = None  # (batch, slots): a list's items are the spans and options above this
    topic_logits: Tensor | None = None  # (batch,): whether the turn is about the row's domain


def visibility(slot_ids: Tensor) -> Tensor:
    """(batch, 1, tokens, tokens): the shared part sees everything, and a slot sees itself and the shared part."""
    queries, keys = slot_ids[:, :, None], slot_ids[:, None]
    visible = (queries == SHARED) | (keys == SHARED) | (queries == keys)
    return (visible & (keys != PADDING))[:, None]


def attention_bias(visible: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min / 2)


def _members(ids: Tensor, count: int) -> Tensor:
    """(batch, count, n): where (batch, n) `ids` are 1, 2, … `count`."""
    return ids[:, None] == torch.arange(1, count + 1, device=ids.device)[:, None]


def _means(states: Tensor, members: Tensor) -> Tensor:
    weights = members / members.sum(-1, keepdim=True).clamp_min(1)
    return weights.to(states.dtype) @ states


def _windows(values: Tensor) -> Tensor:
    """(…, tokens, LONGEST_SPAN): the values at each token and after it."""
    return functional.pad(values, (0, LONGEST_SPAN - 1)).unfold(-1, LONGEST_SPAN, 1)


def _network(inputs: int, size: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, size), nn.GELU(), nn.Linear(size, outputs))


class GeneralHeads(nn.Module):
    """A slot scores every span and option, reads what it points at, and weighs an update against its other actions."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.queries = nn.Linear(size, 3 * _POINTER_SIZE)
        self.keys = nn.Linear(size, 3 * _POINTER_SIZE)
        self.any_slot = nn.Linear(size, 3)  # where values start, end and lie, whatever their slot
        self.actions = _network(3 * size + 1, size, len(ACTIONS) + 1)
        self.options = _network(4 * size + 1, size // 2, 1)
        self.topic = _network(3 * size, size // 2, 1)

    def _span_logits(self, states: Tensor, slots: Tensor, structure: Structure) -> Tensor:
        """(batch, slots, tokens, LONGEST_SPAN): the logits of a span's start and end, and the mean of its tokens'."""
        queries = self.queries(slots).unflatten(-1, (3, -1))
        keys = self.keys(states).unflatten(-1, (3, -1))
        logits = torch.einsum("bspd,btpd->pbst", queries, keys).float() / _POINTER_SIZE**0.5
        starts, ends, insides = logits + self.any_slot(states).float().permute(2, 0, 1)[:, :, None]
        lengths = torch.arange(1, LONGEST_SPAN + 1, device=states.device)
        spans = starts[..., None] + _windows(ends) + _windows(insides).cumsum(-1) / lengths + _SPAN_PRIOR

        runs, edges = structure.run_ids, structure.word_edges
        opens = (runs > 0) & (edges & WORD_START > 0)
        closes = (_windows(runs) == runs[..., None]) & (_windows(edges) & WORD_END > 0)
        outside_own = ~_members(structure.slot_ids, slots.shape[1])
        possible = (opens[..., None] & closes)[:, None] & outside_own[..., None]
        return spans.masked_fill(~possible, NEVER)

    def _topic_logits(self, states: Tensor, structure: Structure) -> Tensor:
        """From the mean states of the user's turn and of all the slots."""
        members = torch.stack([structure.parts == Part.USER, structure.slot_ids > SHARED], 1)
        said, slots = _means(states, members).unbind(1)
        return self.topic(torch.cat([said, slots, said * slots], -1)).float()[:, 0]

    def forward(self, states: Tensor, structure: Structure) -> GeneralOutput:
        own_tokens = _members(structure.slot_ids, structure.closed.shape[1])
        slots = _means(states, own_tokens & (structure.parts == Part.NAME)[:, None])
        spans = self._span_logits(states, slots, structure)
        by_start = spans.logsumexp(-1)
        any_span = by_start.logsumexp(-1).clamp_min(-30)
        read = by_start.softmax(-1).to(states.dtype) @ states
        evidence = (any_span[..., None] / 8).to(read.dtype)

        own_options = _members(structure.option_slots, slots.shape[1])
        options = _means(states, _members(structure.option_ids, structure.option_slots.shape[1]))
        to_options = own_options.mT.to(slots.dtype)
        owner, owner_read = to_options @ slots, to_options @ read
        features = [options, owner, options * owner, options * owner_read, to_options @ evidence]
        scores = self.options(torch.cat(features, -1)).float().mT + _OPTION_PRIOR
        option_logits = torch.where(own_options, scores, NEVER)

        outputs = self.actions(torch.cat([slots, read, slots * read, evidence], -1)).float()
        keep, dont_care, clear, update, thresholds = outputs.unbind(-1)
        any_option = option_logits.logsumexp(-1)
        any_value = torch.where(structure.closed > 0, any_option, any_span)
        is_held = (structure.parts == Part.HELD) | (structure.parts == Part.HELD_NEW)
        filled = (own_tokens & is_held[:, None]).any(-1)
        update = torch.where(structure.multiple > 0, update, update + any_value)
        logits = torch.stack([keep, dont_care, clear.masked_fill(~filled, NEVER), update], -1)
        topic_logits = self._topic_logits(states, structure)
        return GeneralOutput(None, logits, spans.flatten(2), option_logits, thresholds, topic_logits)


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Any of a value's sources is right, so their probabilities add up. It is 0 where there is none."""
    missed = logits.logsumexp(-1) - logits.masked_fill(~right, NEVER).logsumexp(-1)
    return missed * right.any(-1)


def _list_surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Pushes every item above 0 and all else below it (Su et al. 2022, ZLPR)."""
    too_low = functional.pad((-logits).masked_fill(~right, NEVER), (1, 0)).logsumexp(-1)
    too_high = functional.pad(logits.masked_fill(right, NEVER), (1, 0)).logsumexp(-1)
    return too_low + too_high


def general_loss(
    output: GeneralOutput,
    structure: Structure,
    labels: Tensor,  # (batch, slots): an action, or IGNORED
    right_spans: Tensor,  # shaped as output.span_logits
    right_options: Tensor,  # shaped as output.option_logits
    on_topic: Tensor,  # (batch,): 1, 0 or IGNORED
) -> Tensor:
    """Summed over slots."""
    spans, options = output["span_logits"], output["option_logits"]
    closed, multiple = structure.closed > 0, structure.multiple > 0
    action = functional.cross_entropy(output["logits"].mT, labels, reduction="none")
    pointing = _surprise(spans, right_spans) * torch.where(closed | multiple, _POINTING_WEIGHT, 1.0)
    choosing = _surprise(options, right_options) * ~multiple
    total = (action + pointing + choosing).sum()

    lists = multiple & (labels == UPDATE)
    open_lists = ~closed[lists][:, None]
    candidates = torch.cat([spans[lists].masked_fill(~open_lists, NEVER), options[lists]], -1)
    items = torch.cat([right_spans[lists] & open_lists, right_options[lists]], -1)
    total = total + _list_surprise(candidates - output["thresholds"][lists][:, None], items).sum()

    known = on_topic != IGNORED
    topics = output["topic_logits"][known], on_topic[known].float()
    total = total + functional.binary_cross_entropy_with_logits(*topics, reduction="sum")
    return total / len(labels)
