"""The minimum-volume simplex around a point cloud.

A simplex is a matrix Q with coefficients Q [y; 1] for a point y. It minimises −log|det Q| while every coefficient is
at least 0 and each point's sum to 1. Given the facets' normals, the best offsets touch the cloud, which leaves a
problem without constraints: minimise Σ (depth of the cloud below each facet) − log|det normals|. A soft minimum
smooths the depths, and sharpens as L-BFGS goes on.
"""

import math

import torch
from torch import Tensor

_NEAR = 192  # points that each facet keeps an eye on
_ROUNDS, _STEPS = 56, 24
_WARM, _COLD = 0.12, 0.001  # temperatures, in units of a facet's distance from the centre


def minimum_volume_simplex(points: Tensor, seed: int = 0) -> Tensor:
    """(R + 1, R + 1) Q for (n, R) points that span all R dimensions. Every point is enclosed."""
    points = points.double()
    centre = points.mean(0)
    whiten = torch.linalg.inv(torch.linalg.cholesky(torch.atleast_2d((points - centre).T.cov()))).T
    white = (points - centre) @ whiten
    single = white.float()
    normals = _start(single, seed)
    stiffness = 100.0
    for temperature in torch.logspace(math.log10(_WARM), math.log10(_COLD), _ROUNDS).tolist():
        normals, taken = _descend(single, normals, temperature, stiffness)
        stiffness *= 0.5 if taken >= 1 else 0.7 / max(taken, 0.1)
    exact = normals.double() - normals.double().mean(0)
    offsets = -(exact @ white.T).amin(1)
    exact = exact @ whiten.T
    return torch.cat([exact, (offsets - exact @ centre)[:, None]], 1) / offsets.sum()


def log_volume(simplex: Tensor) -> float:
    return -float(torch.linalg.slogdet(simplex.double())[1]) - math.lgamma(len(simplex))


def _start(points: Tensor, seed: int) -> Tensor:
    """(R + 1, R) normals of the simplex on extreme points that successive projections pick, the first at random."""
    lifted = torch.nn.functional.pad(points, (0, 1), value=1.0)
    left, basis = lifted.square().sum(1), lifted[:0]
    picked: list[int] = []
    direction = torch.randn(points.shape[1], generator=torch.Generator().manual_seed(seed))
    for _ in range(lifted.shape[1]):
        picked.append(int((left if picked else points @ direction).argmax()))
        residual = lifted[picked[-1]] - lifted[picked[-1]] @ basis.T @ basis
        basis = torch.cat([basis, (residual / residual.norm())[None]])
        left = left - (lifted @ basis[-1]).square()
    normals = torch.linalg.inv(lifted[picked].T)[:, :-1]
    return normals / -(normals @ points.T).amin(1).mean()


def _descend(points: Tensor, normals: Tensor, temperature: float, stiffness: float) -> tuple[Tensor, float]:
    """Some L-BFGS steps on the points nearest to each facet, then as much of that change as the whole cloud allows.

    A spring holds the facets, since their near points alone do not bound them. Returns the share that was taken, too.
    """
    heights = normals @ points.T
    near = points[heights.topk(min(_NEAR, len(points)), largest=False, sorted=False).indices]  # (R + 1, near, R)
    step = torch.zeros(normals.shape, requires_grad=True)
    scale = math.sqrt(temperature) * 0.2

    def objective(facets: Tensor, heights: Tensor) -> Tensor:
        depths = temperature * torch.logsumexp(heights / -temperature, 1)
        return depths.sum() - torch.linalg.slogdet(facets[1:])[1]

    def closure() -> Tensor:
        step.grad = None
        change = scale * (step - step.mean(0))
        facets = normals + change
        loss = objective(facets, (facets[:, None] @ near.mT)[:, 0]) + stiffness / 2 * change.square().sum()
        loss.backward()
        return loss

    with torch.enable_grad():
        torch.optim.LBFGS([step], max_iter=_STEPS, history_size=8, line_search_fn="strong_wolfe").step(closure)
    change = scale * (step.detach() - step.detach().mean(0))
    moved = change @ points.T
    lowest = torch.minimum(heights, heights + moved).topk(min(2 * _NEAR, len(points)), largest=False, sorted=False)[1]
    heights, moved = heights.gather(1, lowest), moved.gather(1, lowest)
    taken = min((1, 0.7, 0.5, 0.3, 0.1, 0), key=lambda t: objective(normals + t * change, heights + t * moved).item())
    return normals + taken * change, taken
