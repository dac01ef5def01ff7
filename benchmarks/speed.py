"""Every feature through every interface, at three sizes: python -m benchmarks.speed [--usual N] [FEATURE...].

Each cell is a new process. A command's time includes starting up; a Python call's time leaves out imports and the
loading of its model. A peer is timed in the same run, on the largest size or a sample of it.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dialotope

from .corpora import corpus
from .timing import command, process, seconds

_TRAINING = {"epochs": 1, "examples_per_epoch": 320, "validation_examples": 100, "calibrate": False}
_FLAGS = ["--set", *(f"{name}={json.dumps(value)}" for name, value in _TRAINING.items())]
COMMANDS = {
    "tag": ["tag", "IN"],
    "extract": ["extract", "IN", "-o", "OUT"],
    "track": ["track", "IN", "--model", "multiwoz"],
    "features": ["features", "IN", "-o", "OUT", "--configs", "tda", "cpm"],
    "train tagger": ["train", "tagger", "--data", "IN", "--validation", "IN", "-o", "OUT", *_FLAGS],
    "train tracker": ["train", "tracker", "--data", "IN", "--validation", "IN", "-o", "OUT", *_FLAGS],
    "term_match": ["evaluate", "terms", "IN", "--predictions", "IN.terms"],
    "joint_goal_accuracy": ["evaluate", "states", "IN", "--predictions", "IN.states"],
    "explain": ["explain", "IN", "-o", "OUT", "--model", "multiwoz", "--most", "1"],
}
_PEERED = ("read", "topology", "mlm", "tag", "extract", "polytope", "track")
CALLS = [
    "read",
    "topology",
    "mlm",
    "tag",
    "tag pipeline",
    "extract",
    "polytope",
    "track",
    "track pipeline",
    *list(COMMANDS)[3:],
]


def prepared(name: str, logs: str, out: str, peer: bool) -> tuple[Callable[[], Any], float]:
    """A call to time, and the share of the input that it covers. With `peer`, the baseline's."""
    from dialotope.datasets_scripts.dialogue import turn_pairs
    from dialotope.modeling.words import split_words

    from . import peers
    from .sisal import sisal

    dialogues = list(dialotope.read(logs))
    texts, pairs = (
        [text for d in dialogues for _, text in turn_pairs(d)],
        [" ".join(p) for d in dialogues for p in turn_pairs(d)],
    )
    if name == "topology":
        topology, words = (
            dialotope.WordTopology(),
            sorted({word.lower() for text in texts for word in split_words(text)[0]}),
        )
        topology(["warm"])
        run, part = (
            (peers.plain_topology(topology, embed=True), words[:: len(words) // 200 + 1]) if peer else (topology, words)
        )
        return lambda: run(part), len(part) / len(words)
    if name == "mlm":
        if not peer:
            return lambda: dialotope.MlmScorer()(texts), 1
        everything, run = [(text, i) for text in texts for i in range(len(split_words(text)[0]))], peers.masked_passes()
        return lambda: run(random.Random(0).sample(everything, 96)), 96 / len(everything)
    if name.split()[0] in ("tag", "extract", "track"):
        if peer:
            run = peers.bert_forward() if "track" in name else peers.token_classification(peers.ROBERTA)
            return (lambda: run(16), 16 / len(texts)) if "track" in name else (lambda: run(texts[:96]), 96 / len(texts))
        pipe = dialotope.pipeline(*["state-tracking", "multiwoz"] if "track" in name else ["term-extraction"])
        if "pipeline" in name:
            return lambda: pipe([d.messages() for d in dialogues] if "track" in name else texts), 1
        return (lambda: dialotope.extract(logs, out)) if name == "extract" else lambda: list(
            getattr(dialotope, name)(logs, pipe)
        ), 1
    if peer:
        points = dialotope.ConvexPolytope().fit(pairs).points(pairs) if name == "polytope" else None
        plain = {
            "polytope": lambda: sisal(points),
            "read": lambda: list(map(json.loads, Path(logs).read_text().splitlines())),
        }
        return plain[name], 1
    states = [[turn.state for _, turn in dialogue.user_turns()] for dialogue in dialogues]
    scored = {"term_match": [list(state.values()) for own in states for state in own], "joint_goal_accuracy": states}
    if name in scored:
        metric = dialotope.metric(name)
        return lambda: metric.compute(predictions=scored[name], references=scored[name]), 1
    return {
        "read": lambda: list(dialotope.read(logs)),
        "polytope": lambda: dialotope.ConvexPolytope().fit(pairs),
        "features": lambda: dialotope.build_features(logs, out, ["tda", "cpm"]),
        "explain": lambda: dialotope.explain.explain(logs, out, "multiwoz", most=1),
    }.get(name, lambda: dialotope.train(name.split()[1], logs, out, logs, **_TRAINING)), 1


def write_input(file: Path, count: int) -> int:
    """Dialogues of MultiWOZ train, with their gold labels as predictions beside them. Returns the user turns."""
    dialogues = random.Random(1).sample(corpus("multiwoz-2.1", "train"), count)
    turns = [({"dialogue": d.id, "turn": index}, turn.state) for d in dialogues for index, turn in d.user_turns()]
    contents = {
        "": [{"id": d.id, "turns": d.to_json()["turns"]} for d in dialogues],
        ".terms": [place | {"terms": [{"text": value} for value in state.values()]} for place, state in turns],
        ".states": [place | {"state": state} for place, state in turns],
    }
    for ending, records in contents.items():
        Path(f"{file}{ending}").write_text("".join(json.dumps(record) + "\n" for record in records))
    return len(turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=[""])
    parser.add_argument("--usual", type=int, default=60, help="dialogues; the large size has ten times as many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = {size: Path(scratch, f"{size}.jsonl") for size in (1, args.usual, 10 * args.usual)}
        turns = {size: write_input(file, size) for size, file in files.items()}
        sizes = " | ".join(f"{size:,} ({count:,} turns)" for size, count in turns.items())
        print(f"| Feature | Interface | {sizes} | Peer ÷ ours, largest |\n{'|---' * 6}|")

        def call(name: str, size: int, peer: bool = False) -> tuple[float, int]:
            _, peak, printed = process(
                "-m", "benchmarks.speed", "--child", name, files[size], tempfile.mkdtemp(dir=scratch), int(peer)
            )
            return float(printed), peak

        def run(name: str, size: int) -> tuple[float, int]:
            parts = (
                part.replace("IN", str(files[size])).replace("OUT", tempfile.mkdtemp(dir=scratch))
                for part in COMMANDS[name]
            )
            return command(*parts)

        for name in (name for name in CALLS if name.startswith(tuple(args.features))):
            if "pipeline" not in name:
                peer = call(name, 10 * args.usual, peer=True)[0] if name in _PEERED else 0
            for interface, measure in (("pipeline" if "pipeline" in name else "Python", call), ("command", run))[
                : 1 + (name in COMMANDS)
            ]:
                cells = [measure(name, size) for size in files]
                ratio = f"{peer / cells[-1][0]:.1f}" if peer else ""
                shown = " | ".join(f"{took:.2f} s, {peak} MB" for took, peak in cells)
                print(f"| {name.removesuffix(' pipeline')} | {interface} | {shown} | {ratio} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        work, share = prepared(*sys.argv[2:5], peer=sys.argv[5] == "1")
        print(seconds(work) / share)
    else:
        main()
