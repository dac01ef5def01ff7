"""The fast path: 8-bit matrix products, and batches that need no padding."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import torch
from torch import Tensor, nn

from .products import has_onednn

T = TypeVar("T")
R = TypeVar("R")
Module = TypeVar("Module", bound=nn.Module)
PRECISIONS = ("auto", "float32", "int8")
_CPU_TOKENS = 768  # in a batch, whose activations should stay in the cache
_MOST_WORKERS = 8  # past this, threads wait for the interpreter's lock


class _IntegerLinear(nn.Module):
    """A linear layer in integers, with a scale for each output and each token.

    Integer sums are exact and no scale spans two tokens, so a text's result does not depend on its batch.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()

    def of_quantised(self, integers: Tensor, scale: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, inputs: Tensor) -> Tensor:
        return self.of_quantised(*quantise(inputs.reshape(-1, inputs.shape[-1]))).view(*inputs.shape[:-1], -1)


class Int8Linear(_IntegerLinear):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        self.weight, self.scale = quantise(linear.weight.detach())

    def of_quantised(self, integers: Tensor, scale: Tensor) -> Tensor:
        sums = torch._int_mm(integers, self.weight.T)
        product = sums.view(torch.float32).copy_(sums).mul_(scale)  # in the sums' own memory
        return torch.addcmul(self.bias, product, self.scale.T, out=product)


class Int8LinearAvx2(_IntegerLinear):
    """For x86 processors with no AVX-512 VNNI. Weights keep 7 bits, or sums of two products would saturate."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear)
        weight, scale = quantise(linear.weight.detach(), 63)
        self.packed = torch.ops.onednn.qlinear_prepack(weight, None), scale.flatten(), torch.zeros(len(scale)).long()

    def of_quantised(self, integers: Tensor, scale: Tensor) -> Tensor:
        shifted = integers.view(torch.uint8) ^ 128  # adds 128
        product = torch.ops.onednn.qlinear_pointwise(
            shifted, 1.0, 128, *self.packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scale, out=product)


def projections(inputs: Tensor, linears: Sequence[nn.Module]) -> list[Tensor]:
    """Each layer's output for the same (n, d) inputs, which layers in integers quantise only once."""
    in_integers = [linear for linear in linears if isinstance(linear, _IntegerLinear)]
    if len(in_integers) < len(linears):
        return [linear(inputs) for linear in linears]
    quantised = quantise(inputs)
    return [linear.of_quantised(*quantised) for linear in in_integers]


def quantise(rows: Tensor, levels: int = 127) -> tuple[Tensor, Tensor]:
    """(n, d) floats as (n, d) integers and (n, 1) scales."""
    peak = torch.maximum(rows.amax(-1, keepdim=True), rows.amin(-1, keepdim=True).neg_())
    scale = peak.clamp_min_(1e-20).div_(levels)
    return (rows / scale).round_().to(torch.int8), scale


def cpu_has(feature: str) -> bool:
    """Whether the processor has `avx512_vnni` (8-bit products) or `avx512_bf16`, and torch may use it."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and bool(torch.cpu.get_capabilities().get(feature))


def for_inference(model: Module, precision: str = "auto") -> Module:
    """`model`, or a twin that shares its weights and runs the linear layers of each `encoder` in 8 bits."""
    if precision not in PRECISIONS:
        raise ValueError(f"unknown precision {precision!r}; choose from {', '.join(PRECISIONS)}")
    weight = next(model.parameters())
    possible = weight.device.type == "cpu" and weight.dtype == torch.float32
    x86 = has_onednn(weight.device)
    if not possible or precision == "float32" or (precision == "auto" and not x86):
        return model.eval()
    return _twin(model, Int8LinearAvx2 if x86 and not cpu_has("avx512_vnni") else Int8Linear, inside=False).eval()


def _twin(module: Module, linear: Callable[[nn.Linear], nn.Module], inside: bool) -> Module:
    twin = copy.copy(module)
    twin._modules = dict(module._modules)
    for name, child in module._modules.items():
        if inside and isinstance(child, nn.Linear):
            twin._modules[name] = linear(child)
        elif child is not None:
            twin._modules[name] = _twin(child, linear, inside or name == "encoder")
    return twin


def equal_batches(shapes: Iterable[tuple[int, Hashable]], device: torch.device, scale: int = 1) -> list[list[int]]:
    """Groups the indices of items that have the same (length, anything) into batches, the longest first."""
    groups = defaultdict(list)
    for index, shape in enumerate(shapes):
        groups[shape].append(index)
    tokens = _CPU_TOKENS * scale if device.type == "cpu" else 65_536
    return [
        batch
        for shape in sorted(groups, key=lambda shape: -shape[0])
        for batch in chunks(groups[shape], max(1, tokens // max(shape[0], 1)))
    ]


def mixed_batches(lengths: Sequence[int]) -> list[list[int]]:
    """Groups the indices of items that are laid end to end into batches for a CPU, the longest first.

    A few items, such as the rows of one live turn, make one batch for each worker.
    """
    longest_first = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    if _workers() <= len(lengths) and sum(lengths) <= 2 * _workers() * _CPU_TOKENS:
        return _dealt(longest_first, lengths, _workers())
    batches: list[list[int]] = []
    room = 0
    for index in longest_first:
        if lengths[index] > room:
            batches.append([])
            room = _CPU_TOKENS
        batches[-1].append(index)
        room -= lengths[index]
    return batches


def _dealt(indices: Iterable[int], lengths: Sequence[int], count: int) -> list[list[int]]:
    """Each item goes to the batch that is shortest so far."""
    batches: list[list[int]] = [[] for _ in range(count)]
    for index in indices:
        min(batches, key=lambda batch: sum(lengths[own] for own in batch)).append(index)
    return batches


def _workers() -> int:
    return min(torch.get_num_threads(), _MOST_WORKERS)


def run_batches(work: Callable[[T], R], batches: list[T], device: torch.device, even: bool = False) -> list[R]:
    """Maps without gradients. With enough batches each core takes its own, which beats sharing every operation.

    Where the batches are of `even` size, one for each worker is enough.
    """

    def run(batch: T) -> R:
        with torch.inference_mode():
            return work(batch)

    cores, workers = torch.get_num_threads(), _workers()
    if device.type != "cpu" or cores == 1 or len(batches) < (workers if even else 2 * cores):
        return [run(batch) for batch in batches]
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(cores // workers,))
    try:
        return list(pool.map(run, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
