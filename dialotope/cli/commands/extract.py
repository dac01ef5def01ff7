"""Write terms.csv, ontology.json and report.html."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ...privacy.details import WHAT_IS_MASKED
from ...runtime.processes import is_main
from ..flags import add_device, add_output, add_tagger_flags
from ..inputs import add_inputs, reading
from ..printing import printable, say, say_written

_TERMS, _INTENTS = 15, 10  # that are printed


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    add_tagger_flags(parser)
    add = parser.add_argument
    add("--no-mask", action="store_true", help=f"keep {WHAT_IS_MASKED}")
    add("--no-examples", action="store_true", help="put no transcript or quotation in any file")
    add(
        "--no-topology",
        action="store_true",
        help="leave neighbourhoods out of the report, and so never build the cloud",
    )
    add_device(parser)


def _table(rows: Sequence[tuple[str, object, object, str]]) -> str:
    """A name, two counts and a remark on each line."""
    names = [printable(name)[:40] for name, *_ in rows]
    width = max(map(len, names))
    lines = [f"{name:{width}}  {a!s:>6}  {b!s:>9}  {printable(remark)}" for name, (_, a, b, remark) in zip(names, rows)]
    return "".join(line.rstrip() + "\n" for line in lines)


def run(args: Namespace) -> None:
    from ...extraction import extract

    result = extract(
        args.inputs,
        args.output,
        args.model,
        args.mode,
        mask=not args.no_mask,
        topology=not args.no_topology,
        examples=not args.no_examples,
        **reading(args),
    )
    slots, intents = result.ontology.slots, result.ontology.intents
    if is_main():
        terms = [(term.text, term.count, term.dialogues, term.slot) for term in result.terms[:_TERMS]]
        text = _table([("term", "count", "dialogues", "slot"), *terms])
        if intents:
            rows = [(intent.name, len(intent.slots), intent.count, "") for intent in intents[:_INTENTS]]
            text += "\n" + _table([("intent", "slots", "dialogues", ""), *rows])
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    found = f"{len(result.terms):,} terms in {len(slots):,} slots, and {len(intents):,} intents"
    say(f"{found}, from {result.user_turns:,} user turns.")
    say_written(result.files, args.output)
