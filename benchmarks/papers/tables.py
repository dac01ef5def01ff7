"""Turns the finished runs into Markdown tables beside the papers' figures, and into the first paper's pictures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from dialotope.explain.figures import heat_map, new_figure

from . import published
from .queue import SEEDS, Figures, Run, rounded, saved
from .state_comparison import against_baseline, spread
from .term_data import TRANSFERS

Results = dict[str, list[Figures]]  # under a run's name less its seed, each seed's figures
_TERM_COLUMNS = {"f1": 2, "recall": 2, "precision": 2, "tagged": 0, "gold terms": 0, "l2": 2}  # with their digits


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Nothing if there is no row."""
    if rows := list(rows):
        lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
        yield f"### {title}\n\n" + "\n".join(lines) + "\n"


def _cell(values: Sequence[float], digits: int, paper: float | None = None) -> str:
    """The mean, with the standard deviation over seeds and the paper's figure where there are such."""
    if not values:
        return ""
    text = f"{np.mean(values):.{digits}f}"
    if len(values) > 1:
        text += f" ± {np.std(values, ddof=1):.{digits}f}"
    return text if paper is None else f"{text} ({paper})"


def _taggers(results: Results, transfer: str, test: str) -> Results:
    """Each tagger's, union's and control's figures on one test set."""
    taggers = {}
    for name, seeds in results.items():
        family, _, rest = name.partition("-")
        if family in ("rule", "terms") and f"{rest}-".startswith(f"{transfer}-"):
            tagger = rest.removeprefix(transfer).strip("-") or "rule"
            if test in seeds[0]["tests"]:
                taggers[tagger] = [figures["tests"][test] for figures in seeds]
    return taggers


def _term_tables(results: Results) -> Iterator[str]:
    for transfer, parts in TRANSFERS.items():
        for test in parts.tests:
            rows = []
            for tagger, seeds in _taggers(results, transfer, test).items():
                paper = seeds[0].get("the paper's", {})
                cells = [
                    _cell([figures[column] for figures in seeds if column in figures], digits, paper.get(column))
                    for column, digits in _TERM_COLUMNS.items()
                ]
                rows.append([tagger, len(seeds), *cells])
            yield from _table(f"Terms: {transfer} → {test} (the paper's)", ["Tagger", "seeds", *_TERM_COLUMNS], rows)


def _word_tables(results: Results) -> Iterator[str]:
    for figures in results.get("mlm-examples", ()):
        words = list(figures["sgd"]["normalised"])
        rows = [
            [f"{corpus}, {text}", *(f"{scores[word]:.2f}" for word in words)]
            for corpus in published.MLM
            for text, scores in figures[corpus].items()
        ]
        yield from _table("MLM scores", ["Text", *words], rows)
    for figures in results.get("new-words", ()):
        rows = [[name, f"{auc['mean']:.2f} ± {auc['deviation']:.2f}"] for name, auc in figures["auc"].items()]
        yield from _table("Which new words are terms", ["Feature", "AUC"], rows)


def _pays_tables(results: Results) -> Iterator[str]:
    for name, (figures, *_) in results.items():
        if name.startswith("pays-"):
            designs = {design: own for design, own in figures.items() if design != "cpu_seconds"}
            measures = [measure for measure in designs["alone"] if measure != "seeds"]
            rows = [[design, *(_tested_cell(own[measure]) for measure in measures)] for design, own in designs.items()]
            yield from _table(name, ["Features", *measures], rows)


def _tested_cell(measure: Figures) -> str:
    text = f"{measure['mean']:.3f} ± {measure['deviation']:.3f}"
    return f"{text} (p = {measure['p']:.2f})" if "p" in measure else text


def _state_table(results: Results) -> Iterator[str]:
    variants = against_baseline(results)
    rows = [
        [variant, *map(_tested_cell, measures.values()), published.JGA.get(variant.split()[-1], "")]
        for variant, measures in variants.items()
    ]
    measures = next(iter(variants.values()), {})
    yield from _table("States", ["Labels and variant", *measures, "The paper's JGA on 2.4"], rows)


def _draw(results: Results, folder: Path) -> None:
    """The paper's Figures 5 to 7, from MultiWOZ to SGD, for each tagger's first seed."""
    taggers = {name: seeds[0] for name, seeds in _taggers(results, "multiwoz", "sgd").items()}
    if not taggers:
        return
    by_domain = [figures["recall by domain"] for figures in taggers.values()]
    recall = np.array([list(own.values()) for own in by_domain])
    heat_map(recall, list(taggers), list(by_domain[0]), "Recall by SGD domain", False).savefig(folder / "domains.png")

    bars = {"unseen": {name: figures["right terms unseen in training"] for name, figures in taggers.items()}}
    for name, figures in taggers.items():
        if overlap := figures.get("gold terms by who finds them"):
            bars[f"overlap-{name}"] = overlap
    for name, heights in bars.items():
        figure = new_figure(8, 2 + len(heights) / 4)
        figure.subplots().barh(list(heights), list(heights.values()))
        figure.savefig(folder / f"{name}.png")


def _finished(runs: Sequence[Run]) -> Results:
    results: Results = defaultdict(list)
    for run in runs:
        if run.status() == "done":
            stem, _, seed = run.name.rpartition("-")
            results[stem if seed in map(str, SEEDS) else run.name].append(saved(run.name)["figures"])
    return results


def summary(runs: Sequence[Run]) -> Figures:
    """The figures that come of several seeds' runs, which the docs quote."""
    results = _finished(runs)
    terms = {}
    for tagger, seeds in _taggers(results, "multiwoz", "sgd").items():
        columns = [column for column in _TERM_COLUMNS if column in seeds[0]]
        terms[tagger] = {column: spread([figures[column] for figures in seeds]) for column in columns}
    return rounded({"terms from MultiWOZ to SGD": terms, "states": against_baseline(results)})


def write_tables(runs: Sequence[Run], folder: Path) -> str:
    results = _finished(runs)
    folder.mkdir(parents=True, exist_ok=True)
    _draw(results, folder)
    parts = (_term_tables, _word_tables, _pays_tables, _state_table)
    text = "\n".join(table for part in parts for table in part(results))
    (folder / "tables.md").write_text(text, encoding="utf-8")
    return text
