"""Each variant of the tracker against its baseline, over seeds. Under one seed both have the same labels."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.stats import ttest_ind, ttest_rel

from .queue import SEEDS, Figures
from .state_data import VERSIONS
from .states import ABLATIONS, EPOCHS, MAIN

_CONVERGED = 0.02  # of slot F1 on dev, below the baseline's best; it moves by about this much from epoch to epoch


def spread(values: Sequence[float]) -> Figures:
    return {"seeds": len(values), "mean": np.mean(values), "deviation": np.std(values, ddof=1) if values[1:] else 0.0}


def _epochs_to_converge(run: Figures, baseline: Figures) -> int:
    """Both are held to one bar, or the worse would converge sooner. A run that never reaches it gets one more."""
    bar = max(epoch["slot_f1"] for epoch in baseline["history"]) - _CONVERGED
    reached = (number for number, epoch in enumerate(run["history"], 1) if epoch["slot_f1"] >= bar)
    return next(reached, len(run["history"]) + 1)


def _measures(runs: list[Figures], baselines: list[Figures]) -> dict[str, list[float]]:
    measures = {f"JGA on {version}": [100 * run["tests"][version]["jga"] for run in runs] for version in VERSIONS}
    measures["Last-turn JGA on 2.4"] = [100 * run["tests"]["2.4"]["last_turn_jga"] for run in runs]
    measures["Epochs to converge"] = list(map(_epochs_to_converge, runs, baselines))
    measures["Size of the gates"] = [np.mean(run["gates"] or 0) for run in runs]
    return measures


def _tested(values: list[float], baseline: list[float]) -> Figures:
    """`p` is of the paper's t-test. The gain's 95% interval is of the paired one."""
    gains = np.subtract(values, baseline)
    if not np.ptp(gains):
        return spread(values)
    interval = list(ttest_rel(values, baseline).confidence_interval())
    return spread(values) | {"p": ttest_ind(values, baseline).pvalue, "gain": gains.mean(), "interval": interval}


def against_baseline(results: dict[str, list[Figures]]) -> dict[str, dict[str, Figures]]:
    """For each variant that has all of its seeds, as its baseline has: each measure's mean, deviation and tests."""
    variants = {}
    for share, variant in product(EPOCHS, (*MAIN, *ABLATIONS)):
        runs, baselines = (results.get(f"states-{share}-{name}", []) for name in (variant, "baseline"))
        if len(runs) == len(baselines) == len(SEEDS):
            own, base = _measures(runs, baselines), _measures(baselines, baselines)
            variants[f"{share}%, {variant}"] = {name: _tested(own[name], base[name]) for name in own}
    return variants
