"""Tells what sort of thing some values are, in everyday words: Leeds and Hull are cities, and rye and spelt are not."""

from functools import cache
from typing import NamedTuple

from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from .similarity import WEIGHTS

SORTS = WEIGHTS.with_name("sorts.safetensors")


class Sorts(NamedTuple):
    """A linear classifier of the sentence encoder's vectors. A name may stand for several of its classes."""

    names: list[str]
    weights: Tensor  # (classes, size)
    meanings: Tensor  # (classes, size): the vector of each name

    def chances(self, values: Tensor) -> Tensor:
        """(classes,), from a row for each value."""
        return (self.weights @ functional.normalize(values.mean(0), dim=0)).softmax(0)

    def of_each(self, values: Tensor) -> list[tuple[str, float]]:
        """The likeliest sort of each row, and its chance."""
        chances, classes = (values @ self.weights.T).softmax(1).max(1)
        return [(self.names[number], chance) for number, chance in zip(classes.tolist(), chances.tolist())]


@cache
def shipped_sorts() -> Sorts:
    with safe_open(SORTS, "pt") as file:
        weights, meanings = (file.get_tensor(name).float() for name in ("weights", "meanings"))
        return Sorts(file.metadata()["names"].split(","), weights, meanings)
