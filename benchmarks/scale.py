"""Time and memory against size, and their slope out to a million turns: python -m benchmarks.scale [TURNS...]."""

import csv
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from .corpora import corpus
from .timing import command


def write_export(file: Path, count: int) -> None:
    """MultiWOZ's turns as a CSV export, each made distinct so that no repeat is tagged for free."""
    turns = [turn for dialogue in corpus("multiwoz-2.1") for turn in dialogue.turns]
    with file.open("w", newline="", encoding="utf-8") as out:
        rows = (
            [n // 14, turn.speaker, f"{turn.text} #{n % 9973}"]
            for n, turn in enumerate(islice(cycle(turns), 2 * count))
        )
        csv.writer(out).writerows([["conversation_id", "role", "message"], *rows])


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [10_000, 20_000, 40_000]
    with tempfile.TemporaryDirectory() as scratch:
        results: dict[str, list[tuple[float, int]]] = {"tag": [], "extract": []}
        for size in sizes:
            write_export(file := Path(scratch, "logs.csv"), size)
            results["tag"].append(command("tag", file))
            results["extract"].append(command("extract", file, "-o", Path(scratch, "out")))
    for name, found in results.items():
        slope, base = np.polyfit(sizes, found, 1)
        print(
            name,
            {n: (round(s, 1), mb) for n, (s, mb) in zip(sizes, found)},
            "at 1,000,000:",
            (base + 1e6 * slope).round(),
        )
