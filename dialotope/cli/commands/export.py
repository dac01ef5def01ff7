"""Convert an ontology to an SGD schema or to a Rasa project."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...runtime.outputs import check_folder, staged
from ..printing import say_written


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ontology", metavar="ONTOLOGY")
    add("--to", required=True, choices=["sgd", "rasa"])
    add("-o", "--output", metavar="DIR", help="write schema.json, or a Rasa project, instead of printing")


def run(args: Namespace) -> None:
    from ...modeling.schema import Ontology
    from ...ontology.export import exported

    ontology = Ontology.load(args.ontology)
    if args.output is None:
        (text,) = exported(ontology, args.to, joined=True).values()
        sys.stdout.buffer.write(text.encode())
        return
    files = exported(ontology, args.to)
    check_folder(Path(args.output), files, [args.ontology])
    written: list[str] = []
    with staged(Path(args.output), keep_edited=files, written=written) as scratch:
        for name, text in files.items():
            (scratch / name).write_text(text, encoding="utf-8")
    say_written(written, args.output)
