"""Time and peak memory against size: python -m benchmarks.speed.scale tag|extract TURNS..."""

import csv
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from recipes.corpora import corpus

from ..record import record
from .timing import CLOCK, spent_by


def write_export(file: Path, count: int) -> None:
    """MultiWOZ's turns as a CSV export, each made distinct so that no repeat is tagged for free."""
    turns = islice(cycle([turn for dialogue in corpus("multiwoz-2.1") for turn in dialogue.turns]), 2 * count)
    with file.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out)
        writer.writerow(["conversation_id", "role", "message"])
        writer.writerows([n // 14, turn.speaker, f"{turn.text} #{n % 9973}"] for n, turn in enumerate(turns))


def measure(name: str, size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        logs = Path(scratch, "logs.csv")
        write_export(logs, size)
        output = ["-o", Path(scratch, "out")] if name == "extract" else []
        spent = spent_by(name, logs, *output)
    return spent | {"minutes": spent["seconds"] / 60}


if __name__ == "__main__":
    name, *sizes = sys.argv[1:]
    record(f"speed-scale-{name}", {size: measure(name, int(size)) for size in sizes}, clock=CLOCK)
