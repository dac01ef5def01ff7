"""The minimum-volume simplex around a point cloud.

A simplex is a matrix Q with coefficients Q [y; 1] for a point y. It minimises −log|det Q| while every coefficient is
at least 0 and each point's sum to 1. Given the facets' normals, the best offsets touch the cloud, which leaves a
problem without constraints: minimise Σ (depth of the cloud below each facet) − log|det normals|. A soft minimum
smooths the depths, and sharpens as L-BFGS goes on.

The problem has many local minima. A small cloud is annealed whole, several times over from different starts. In a
large one, each facet watches only the points nearest to it.
"""

import math

import torch
from torch import Tensor
from tqdm.auto import tqdm

from .progress import progress_bar

_DOING = "Fitting the polytope"
_SMALL = 50_000  # points
# Temperatures are in units of a facet's distance from the centre.
_COLD = 0.001

_WHOLE_WARMTHS = (0.4, 0.15, 0.25, 0.08)  # where each attempt on a small cloud begins
_WHOLE_ROUNDS, _WHOLE_STEPS = 16, 30
_WHOLE_WORK = 800_000  # coordinates times attempts, at most, unless one attempt is more

_NEAR = 192  # points that each facet of a large cloud watches
_NEAR_WARMTH = 0.12
_NEAR_ROUNDS, _NEAR_STEPS = 56, 24
_SHARES = (1, 0.7, 0.5, 0.3, 0.1, 0)  # of a change, that may be taken


def minimum_volume_simplex(points: Tensor, seed: int = 0) -> Tensor:
    """(R + 1, R + 1) Q for (n, R) points that span all R dimensions. Every point is enclosed."""
    points = points.double()
    centre = points.mean(0)
    covariance = torch.atleast_2d((points - centre).T.cov())
    whiten = torch.linalg.inv(torch.linalg.cholesky(covariance)).T
    white = (points - centre) @ whiten

    def touching(normals: Tensor) -> Tensor:
        """The simplex whose facets have these normals, and each touch the cloud."""
        balanced = normals.double() - normals.double().mean(0)
        offsets = -(balanced @ white.T).amin(1)
        unwhitened = balanced @ whiten.T
        return torch.cat([unwhitened, (offsets - unwhitened @ centre)[:, None]], 1) / offsets.sum()

    single = white.float()
    if len(points) > _SMALL:
        with progress_bar(_DOING, _NEAR_ROUNDS, "round") as bar:
            return touching(_anneal_near(single, _start(single, seed), bar))
    warmths = _WHOLE_WARMTHS[: max(1, _WHOLE_WORK // points.numel())]
    with progress_bar(_DOING, len(warmths) * _WHOLE_ROUNDS, "round") as bar:
        attempts = [_anneal_whole(single, _start(single, seed + at), warmth, bar) for at, warmth in enumerate(warmths)]
    return min(map(touching, attempts), key=log_volume)


def log_volume(simplex: Tensor) -> float:
    return -float(torch.linalg.slogdet(simplex.double()).logabsdet) - math.lgamma(len(simplex))


def _start(points: Tensor, seed: int) -> Tensor:
    """(R + 1, R) normals of the simplex on extreme points that successive projections pick, the first at random."""
    lifted = torch.nn.functional.pad(points, (0, 1), value=1.0)
    unexplained = lifted.square().sum(1)  # of each point, by those picked so far
    basis = lifted[:0]
    picked: list[int] = []
    direction = torch.randn(points.shape[1], generator=torch.Generator().manual_seed(seed))
    for _ in range(lifted.shape[1]):
        extremeness = unexplained if picked else points @ direction
        picked.append(int(extremeness.argmax()))
        residual = lifted[picked[-1]] - lifted[picked[-1]] @ basis.T @ basis
        basis = torch.cat([basis, (residual / residual.norm())[None]])
        unexplained = unexplained - (lifted @ basis[-1]).square()
    normals = torch.linalg.inv(lifted[picked].T)[:, :-1]
    return normals / -(normals @ points.T).amin(1).mean()


def _cooling(warmth: float, rounds: int) -> list[float]:
    return torch.logspace(math.log10(warmth), math.log10(_COLD), rounds).tolist()


def _objective(normals: Tensor, heights: Tensor, temperature: float) -> Tensor:
    """`heights` are (R + 1, n): each facet's normal times the points that it watches."""
    depths = temperature * torch.logsumexp(heights / -temperature, 1)
    return depths.sum() - torch.linalg.slogdet(normals[1:]).logabsdet


def _change(step: Tensor, temperature: float) -> Tensor:
    """What an optimizer's step does to the normals: they keep summing to 0, and move less as it gets colder."""
    return math.sqrt(temperature) * 0.2 * (step - step.mean(0))


def _anneal_whole(points: Tensor, normals: Tensor, warmth: float, bar: tqdm) -> Tensor:
    for temperature in _cooling(warmth, _WHOLE_ROUNDS):
        normals = _descend_whole(points, normals, temperature)
        bar.update()
    return normals


def _descend_whole(points: Tensor, normals: Tensor, temperature: float) -> Tensor:
    """Some L-BFGS steps on `_objective`, written out with its gradient so as to work on the heights in place."""
    step = torch.zeros(normals.shape)

    def closure() -> Tensor:
        facets = normals + _change(step, temperature)
        exponents = (facets @ points.T).mul_(-1 / temperature)
        highest = exponents.amax(1, keepdim=True)
        weights = exponents.sub_(highest).clamp_(min=-30).exp_()  # smaller numbers would be slow, and add nothing
        totals = weights.sum(1, keepdim=True)
        gradient = -(weights @ points) / totals
        gradient[1:] -= torch.linalg.inv_ex(facets[1:]).inverse.T
        step.grad = _change(gradient, temperature)  # `_change` is its own transpose
        return temperature * (highest + totals.log()).sum() - torch.linalg.slogdet(facets[1:]).logabsdet

    torch.optim.LBFGS([step], max_iter=_WHOLE_STEPS, history_size=8, line_search_fn="strong_wolfe").step(closure)
    return normals + _change(step, temperature)


def _anneal_near(points: Tensor, normals: Tensor, bar: tqdm) -> Tensor:
    """A spring holds the facets, since their near points alone do not bound them. It eases while they behave."""
    stiffness = 100.0
    for temperature in _cooling(_NEAR_WARMTH, _NEAR_ROUNDS):
        heights = normals @ points.T
        near = points[heights.topk(_NEAR, largest=False, sorted=False).indices]  # (R + 1, near, R)
        change = _descend_near(near, normals, temperature, stiffness)
        share = _best_share(normals, change, heights, change @ points.T, temperature)
        normals = normals + share * change
        stiffness *= 0.5 if share >= 1 else 0.7 / max(share, 0.1)
        bar.update()
    return normals


def _descend_near(near: Tensor, normals: Tensor, temperature: float, stiffness: float) -> Tensor:
    """The change that some L-BFGS steps make, when each facet sees only its near points."""
    step = torch.zeros(normals.shape, requires_grad=True)

    def closure() -> Tensor:
        step.grad = None
        change = _change(step, temperature)
        facets = normals + change
        heights = (facets[:, None] @ near.mT)[:, 0]
        loss = _objective(facets, heights, temperature) + stiffness / 2 * change.square().sum()
        loss.backward()
        return loss

    with torch.enable_grad():
        torch.optim.LBFGS([step], max_iter=_NEAR_STEPS, history_size=8, line_search_fn="strong_wolfe").step(closure)
    return _change(step.detach(), temperature)


def _best_share(normals: Tensor, change: Tensor, heights: Tensor, moved: Tensor, temperature: float) -> float:
    """How much of a change the whole cloud allows, judged by the points that are lowest before or after it."""
    lowest = torch.minimum(heights, heights + moved).topk(2 * _NEAR, largest=False, sorted=False).indices
    heights = heights.gather(1, lowest)
    moved = moved.gather(1, lowest)

    def objective(share: float) -> float:
        return _objective(normals + share * change, heights + share * moved, temperature).item()

    return min(_SHARES, key=objective)
