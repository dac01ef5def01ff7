"""Compact weights: a model as its quantised difference from the public encoder that it was tuned from."""

import torch
from safetensors.torch import load_file
from torch import Tensor

from .inference import quantise
from .resources import checksum, public_model

DELTA_FILE = "delta.safetensors"
_GROUP = 64  # weights that share a scale
_SMALL = 4096  # tensors up to this size are kept exactly
Weights = dict[str, Tensor]


def base_weights(name: str, prefix: str) -> Weights:
    """A public encoder's weights, under the names that they have as a model's `encoder`."""
    weights = load_file(f"{public_model(name)}/model.safetensors")
    named = {f"encoder.{key.removeprefix(prefix + '.')}": weights[key] for key in sorted(weights)}
    return {key: value.float() for key, value in named.items() if value.is_floating_point()}


def compress(weights: Weights, base: Weights) -> tuple[Weights, str]:
    """The difference, in 4 bits where the base has the tensor and 8 where it does not, and the base's checksum."""
    packed = {}
    for name, value in weights.items():
        value = value.detach().cpu()
        if value.numel() <= _SMALL or value.numel() % _GROUP or not value.is_floating_point():
            packed[name] = value.contiguous()
            continue
        change = value - base[name] if name in base else value
        if name in base and not change.any():
            packed[f"{name}:same"] = torch.zeros(1)
            continue
        integers, scale = quantise(change.reshape(-1, _GROUP), 7 if name in base else 127)
        if name in base:
            integers = (integers[:, ::2] + 8).to(torch.uint8) * 16 + (integers[:, 1::2] + 8).to(torch.uint8)
        packed |= {f"{name}:steps": integers, f"{name}:scale": scale, f"{name}:shape": torch.tensor(value.shape)}
    return packed, checksum(base.values())


def expand(packed: Weights, base: Weights) -> Weights:
    weights = {}
    for key, value in packed.items():
        name, _, part = key.partition(":")
        if part in ("", "same"):
            weights[name] = base[name] if part else value
        elif part == "steps":
            if name in base:
                value = torch.stack([value >> 4, value & 15], -1).flatten(1).float() - 8
            change = (value * packed[f"{name}:scale"]).view(packed[f"{name}:shape"].tolist())
            weights[name] = change.add_(base[name]) if name in base else change
    return weights
