"""A BERT-like encoder taken one layer at a time, and the small heads that let a text leave it early.

Pieces lie end to end, so padding costs no products. The exits learn from the last layer, as in FastBERT (Liu 2020).
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.models.bert.modeling_bert import BertLayer

from .layers import after_layer

BERT_LIKE = ("bert", "roberta", "xlm-roberta")
_NARROW = 48  # numbers of each piece that an exit reads
_REACH = 2  # pieces on either side of a word's first


class Packing:
    """Where the pieces of a batch lie, when its padding is taken out."""

    def __init__(self, attention_mask: Tensor) -> None:  # (rows, pieces)
        self.is_piece = attention_mask.bool()
        self.padded = not self.is_piece.all()

    @cached_property
    def _places(self) -> Tensor:
        return self.is_piece.flatten().nonzero()[:, 0]

    def pack(self, rows: Tensor) -> Tensor:
        """(rows, pieces, size) as (all pieces, size)."""
        flat = rows.flatten(0, 1)
        return flat.index_select(0, self._places) if self.padded else flat

    def unpack(self, packed: Tensor) -> Tensor:
        """The inverse, with zeros for padding."""
        if self.padded:
            packed = packed.new_zeros(self.is_piece.numel(), packed.shape[1]).index_copy_(0, self._places, packed)
        return packed.unflatten(0, self.is_piece.shape)

    def attend(self, *projected: Tensor, heads: int) -> Tensor:
        """Attention within each row, from packed queries, keys and values."""
        query, key, value = (self.unpack(own).unflatten(-1, (heads, -1)).transpose(1, 2) for own in projected)
        visible = self.is_piece[:, None, None] if self.padded else None
        mixed = functional.scaled_dot_product_attention(query, key, value, visible)
        return self.pack(mixed.transpose(1, 2).flatten(2))


@dataclass
class PieceStates:
    """A batch between two layers."""

    states: Tensor  # (all pieces, hidden)
    packing: Packing
    word_starts: Tensor  # (rows, words): each word's first piece

    @classmethod
    def embedded(cls, encoder: PreTrainedModel, embeddings: Tensor, mask: Tensor, word_starts: Tensor) -> Self:
        packing = Packing(mask)
        return cls(packing.pack(encoder.embeddings(inputs_embeds=embeddings)), packing, word_starts)

    def after(self, layer: BertLayer) -> Self:
        attend = partial(self.packing.attend, heads=layer.attention.self.num_attention_heads)
        return replace(self, states=after_layer(layer, self.states, attend))

    def only(self, rows: Tensor) -> Self:  # indices, in order
        if len(rows) == len(self.word_starts):
            return self
        packing = Packing(self.packing.is_piece[rows])
        states = packing.pack(self.packing.unpack(self.states).index_select(0, rows))
        return type(self)(states, packing, self.word_starts[rows])

    def word_states(self) -> Tensor:
        """(rows, words, hidden): the state at each word's first piece."""
        return _at(self.packing.unpack(self.states), self.word_starts)


class Exit(nn.Module):
    """Tags each word by the states of its first piece and the pieces beside that."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(hidden, _NARROW)
        self.mix = nn.Linear((2 * _REACH + 1) * _NARROW, 2 * _NARROW)
        self.tags = nn.Linear(2 * _NARROW, 6)

    def forward(self, batch: PieceStates) -> Tensor:
        """(rows, words, 2, 3), as a branch's `tag_logits`."""
        pieces = functional.pad(batch.packing.unpack(self.narrow(batch.states)), (0, 0, _REACH, _REACH))
        around = batch.word_starts[..., None] + torch.arange(2 * _REACH + 1, device=pieces.device)
        windows = _at(pieces, around.flatten(1)).view(*batch.word_starts.shape, -1)
        return self.tags(functional.gelu(self.mix(windows))).float().unflatten(-1, (2, 3))


def _at(pieces: Tensor, places: Tensor) -> Tensor:
    """From (rows, pieces, size), the (rows, n, size) at each row's n places. This is much faster than `gather`."""
    rows, length, _ = pieces.shape
    origins = length * torch.arange(rows, device=pieces.device)
    return functional.embedding(places + origins[:, None], pieces.flatten(0, 1))
