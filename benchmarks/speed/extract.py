"""`extract` on the example beside the import of transformers' BertModel, and on long logs beside an earlier version.

python -m benchmarks.speed.extract [--before TREE] [TURNS...]. TREE is a checkout of the version to compare with.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from ..record import record
from .scale import write_export
from .timing import CLOCK, spent_by, spent_in_python, spent_in_turns

_TREE = Path(__file__).parents[2]
_EXAMPLE = _TREE / "examples" / "florist.csv"
_REPEATS = 3


def _importing_from(tree: Path) -> dict[str, str]:
    return {"PYTHONPATH": str(tree), "PYTHONSAFEPATH": "1"}


def _extract(logs: Path, tree: Path = _TREE) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        return spent_by("extract", logs, "-o", scratch, **_importing_from(tree))


def _import_seconds() -> float:
    return spent_in_python("-c", "from transformers import BertModel")["seconds"]


def example() -> dict[str, float]:
    """Medians over runs that take turns, after one that warms the caches."""
    _extract(_EXAMPLE)
    runs = [(_extract(_EXAMPLE)["seconds"], _import_seconds()) for _ in range(_REPEATS)]
    ours, importing = map(statistics.median, zip(*runs))
    return {"extract": ours, "import": importing, "ratio": ours / importing}


def long_logs(turns: int, trees: dict[str, Path]) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        logs = Path(scratch, "logs.csv")
        write_export(logs, turns)
        command = ["-m", "dialotope", "extract", logs, "-o"]
        return spent_in_turns(
            {name: ([*command, Path(scratch, name)], _importing_from(tree)) for name, tree in trees.items()}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", nargs="*", type=int, help="sizes of logs, in user turns; with none, the example")
    parser.add_argument("--before", type=Path, metavar="TREE")
    args = parser.parse_args()
    if not args.turns:
        record("extract-example", example(), repeats=_REPEATS, clock=CLOCK)
        return
    trees = {"now": _TREE}
    if args.before:
        trees["before"] = args.before
    for tree in trees.values():
        _extract(_EXAMPLE, tree)  # so that its caches are warm
    record("extract-scale", {str(turns): long_logs(turns, trees) for turns in args.turns}, clock=CLOCK)


if __name__ == "__main__":
    main()
