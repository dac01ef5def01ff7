"""The general tracker's fast way through its encoder on a CPU: rows lie end to end, with no padding between them."""

from collections.abc import Iterable
from functools import partial
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional
from transformers.models.bert.modeling_bert import BertLayer

from .general_heads import attention_bias, visibility
from .general_rows import PADDING
from .layers import after_layer

_VECTOR = 16  # floats; attention is a fifth faster over a whole number of vectors of keys


def _own_bias(slot_ids: Tensor, dtype: torch.dtype) -> Tensor:
    """(1, 1, tokens, keys) for one row. The keys run on into the next row, and those are hidden."""
    tokens = len(slot_ids)
    whole_vectors = functional.pad(slot_ids, (0, -tokens % _VECTOR), value=PADDING)
    return attention_bias(visibility(whole_vectors[None])[:, :, :tokens], dtype)


def _attend(query: Tensor, key: Tensor, value: Tensor, *, heads: int, biases: list[Tensor]) -> Tensor:
    """Each row attends alone, so its states do not depend on the others."""
    key, value = (functional.pad(own, (0, 0, 0, _VECTOR)) for own in (key, value))
    query, key, value = (own.unflatten(-1, (heads, -1)).transpose(0, 1)[None] for own in (query, key, value))
    mixed = []
    for start, bias in zip(accumulate((bias.shape[2] for bias in biases), initial=0), biases):
        tokens, keys = bias.shape[2:]
        own = query.narrow(2, start, tokens), key.narrow(2, start, keys), value.narrow(2, start, keys)
        mixed.append(functional.scaled_dot_product_attention(*own, bias)[0].transpose(0, 1))
    return torch.cat(mixed).flatten(1)


def through_layers(layers: Iterable[BertLayer], embedded: Tensor, slot_ids: Tensor) -> Tensor:
    """The last (batch, tokens, hidden) states. Padding stays as it was embedded."""
    is_token = slot_ids != PADDING
    biases = [_own_bias(own[present], embedded.dtype) for own, present in zip(slot_ids, is_token)]
    states = embedded[is_token]
    for layer in layers:
        attend = partial(_attend, heads=layer.attention.self.num_attention_heads, biases=biases)
        states = after_layer(layer, states, attend)
    return embedded.index_put((is_token,), states)
