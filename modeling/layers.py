"""One layer of a BERT-like encoder, on the pieces of many rows laid end to end."""

from collections.abc import Callable

import torch
from torch import Tensor
from transformers.models.bert.modeling_bert import BertLayer

from .inference import projections

_TILE = 256  # pieces whose wide states stay in the cache together
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]


def after_layer(layer: BertLayer, states: Tensor, attend: Attend) -> Tensor:
    """What transformers' own `forward` of the layer computes, for (pieces, hidden) states.

    `attend` knows where the rows lie. From queries, keys and values it gives the mixed values, all shaped as `states`.
    """
    attention = layer.attention.self
    mixed = attend(*projections(states, [attention.query, attention.key, attention.value]))
    attended = layer.attention.output(mixed, states)
    tiles = attended.split(_TILE) if attended.is_cpu and torch.is_inference_mode_enabled() else [attended]
    return torch.cat([layer.output(layer.intermediate(tile), tile) for tile in tiles])
