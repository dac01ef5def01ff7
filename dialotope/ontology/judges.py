"""Two small networks that weigh `evidence`: whether two groups are one slot, and whether a value belongs in a group."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .similarity import WEIGHTS

JUDGES = WEIGHTS.with_name("judges.safetensors")
_HIDDEN = 32


class Judge(nn.Module):
    """Features to a logit. Each is held to the range that it had in training, so that no corpus is far outside."""

    bounds: Tensor
    scaling: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("bounds", torch.zeros(2, features))
        self.register_buffer("scaling", torch.ones(2, features))  # mean and spread
        self.direct = nn.Linear(features, 1)
        self.network = nn.Sequential(nn.Linear(features, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, 1))

    def forward(self, features: Tensor) -> Tensor:
        standard = (features.clamp(self.bounds[0], self.bounds[1]) - self.scaling[0]) / self.scaling[1]
        return (self.direct(standard) + self.network(standard))[..., 0]


class Judges(nn.Module):
    def __init__(self, pairs: Judge, members: Judge) -> None:
        super().__init__()
        self.pairs, self.members = pairs, members

    @classmethod
    def load(cls, path: Path = JUDGES) -> "Judges":
        weights = load_file(path)
        model = cls(*(Judge(weights[f"{name}.bounds"].shape[1]) for name in ("pairs", "members")))
        model.load_state_dict(weights)
        return model.requires_grad_(False)
