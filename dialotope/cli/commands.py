"""What each command prints. The work itself is the Python API's, which each imports only when it runs."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import orjson

from ..datasets_scripts.options import ReadOptions
from ..outputs import check_folder, staged
from ..parallel import is_main, world_size


def printable(text: str) -> str:
    """Users' text never carries control codes to a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def _reading(args: Namespace) -> dict[str, Any]:
    if world_size() > 1 and "-" in getattr(args, "inputs", ()):
        raise ValueError("several processes cannot share standard input; give a file")
    options = ReadOptions(**{entry.name: getattr(args, entry.name) for entry in fields(ReadOptions)})
    return {"split": "dev" if args.split == "validation" else args.split, "options": options}


def _print(records: Iterable[Any]) -> None:
    for record in records:
        if is_main():
            sys.stdout.buffer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def _say(message: str) -> None:
    if is_main():
        print(printable(message), file=sys.stderr)


def extract(args: Namespace) -> None:
    from ..extraction import extract

    result = extract(
        args.inputs, args.output, args.model, args.mode, not args.no_mask, not args.no_topology, **_reading(args)
    )
    if is_main():
        rows = [("term", "count", "dialogues", "slot")]
        rows += [(printable(t.text)[:40], str(t.count), str(t.dialogues), printable(t.slot)) for t in result.terms[:15]]
        width = max(len(row[0]) for row in rows)
        table = "".join(
            f"{term:{width}}  {count:>6}  {seen:>9}  {slot}".rstrip() + "\n" for term, count, seen, slot in rows
        )
        sys.stdout.buffer.write(table.encode())
        sys.stdout.flush()
    _say(f"{len(result.terms):,} terms in {len(result.ontology.slots):,} slots, from {result.user_turns:,} user turns.")
    _say(f"Wrote {', '.join(result.files)} to {args.output}.")
    if any(".new." in name for name in result.files):
        _say("Files that you edited were kept; their new versions have .new in their names.")


def tag(args: Namespace) -> None:
    from ..running import tag

    _print(tag(args.inputs, args.model, args.mode, **_reading(args)))


def label(args: Namespace) -> None:
    from ..extraction import label

    dialogues = label(args.inputs, args.ontology, args.model, args.mode, **_reading(args))
    _print(dialogue.to_json() | {"labels": "model-labelled"} for dialogue in dialogues)


def export(args: Namespace) -> None:
    from ..ontology.export import exported
    from ..ontology.schema import Ontology

    ontology = Ontology.load(args.ontology)
    if args.output is None:
        sys.stdout.buffer.write(exported(ontology, args.to, joined=True).popitem()[1].encode())
        return
    files = exported(ontology, args.to)
    check_folder(Path(args.output), files, [args.ontology])
    with staged(Path(args.output), keep_edited=files) as scratch:
        for name, text in files.items():
            (scratch / name).write_text(text, encoding="utf-8")


def track(args: Namespace) -> None:
    from ..running import track

    _print(track(args.inputs, args.model, **_reading(args)))


def train(args: Namespace) -> None:
    from ..training.command import train

    named = ("encoder", "branches", "schema", "epochs", "batch_size", "learning_rate", "seed", "precision")
    changes = {name: getattr(args, name) for name in named if getattr(args, name) is not None} | dict(args.set)
    hub = {"push_to_hub": args.push_to_hub, "public": args.public, "compact": args.compact}
    model = train(args.kind, args.data, args.output, args.validation, args.preset, **_reading(args) | hub | changes)
    _print([model.training_record["validation"]])
    _say(f"Saved the {args.kind} to {args.output}.")


def evaluate(args: Namespace) -> None:
    from .. import evaluation

    extra = {"mode": args.mode, "count_names": args.count_names} if args.what == "terms" else {}
    score = getattr(evaluation, f"evaluate_{args.what}")
    _print([score(args.inputs, args.model, args.predictions, **extra, **_reading(args))])


def features(args: Namespace) -> None:
    from ..datasets_scripts.corpus import as_corpus
    from ..features import FILES, build_features

    check_folder(Path(args.output), FILES, args.inputs)
    corpus = as_corpus(args.inputs, **_reading(args))

    from ..modeling.mlm_score import MlmScorer
    from ..modeling.polytope import ConvexPolytope

    scorer = MlmScorer(contexts=None) if args.exact_mlm else None
    info = build_features(
        corpus,
        args.output,
        args.configs,
        count_names=args.count_names,
        scorer=scorer,
        polytope=ConvexPolytope(args.rank),
    )
    _say(f"Wrote {', '.join(info['configs'])} to {args.output}.")


def explain(args: Namespace) -> None:
    from ..explain.command import explain

    files = explain(args.inputs, args.output, args.model, args.against, args.words, args.most, **_reading(args))
    _say(f"Wrote {len(files)} files to {args.output}.")


def push(args: Namespace) -> None:
    from ..hub_cards.publishing import push

    print(push(args.folder, args.repo_id, args.public))
