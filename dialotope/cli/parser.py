"""The commands' arguments. This imports nothing heavy, so that --help and usage errors are instant."""

import argparse
import json
from typing import Any

from .. import __version__
from ..datasets_scripts.options import FEATURE_CONFIGS

_MODEL = "a folder, a Hub id or a shipped model's name"
_INPUT = "files, folders, archives, a corpus's name (sgd, multiwoz-2.4), or - for standard input"


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    try:
        return name.replace("-", "_"), json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return name.replace("-", "_"), value


def _reading() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("reading").add_argument
    add("--split", choices=["train", "dev", "validation", "test"], help="the split to read from a corpus that has them")
    add("--text-column", metavar="NAME")
    for role in ("speaker", "conversation", "order"):
        add(f"--{role}-column", metavar="NAME", help="or none")
    for flag, whose in (("user", "the user"), ("system", "the agent or bot"), ("skip", "no part of the dialogue")):
        add(f"--{flag}", metavar="NAME", action="append", default=[], help=f"a speaker that is {whose}; may repeat")
    add("--day-first", action=argparse.BooleanOptionalAction, help="how to read dates such as 01/02/2024")
    add("--encoding", default="utf-8", help="of text files with no byte-order mark, such as cp1252 (default: utf-8)")
    add("--any-language", action="store_true", help="accept logs that are not in English")
    return parser


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "dialotope", description="Terms, an ontology and a state tracker from dialogue logs."
    )
    parser.add_argument("--version", action="version", version=f"dialotope {__version__}")
    commands, reading = parser.add_subparsers(dest="command", required=True, metavar="COMMAND"), _reading()

    def command(name: str, about: str, reads: bool = True, inputs: bool = True, output: bool = False) -> Any:
        own = commands.add_parser(name, help=about, description=about, parents=[reading] * reads)
        if reads and inputs:
            own.add_argument("inputs", nargs="+", metavar="INPUT", help=_INPUT)
        if output:
            own.add_argument("-o", "--output", required=True, metavar="DIR")
        return own

    def tagging(own: Any) -> Any:
        own.add_argument("--model", help=f"{_MODEL} (default: the shipped tagger)")
        own.add_argument(
            "--mode", default="balanced", help="balanced (default), recall, or another of the model's modes"
        )
        return own.add_argument

    add = tagging(command("extract", "write terms.csv, ontology.json and report.html", output=True))
    add("--no-mask", action="store_true", help="keep e-mail addresses and phone, card and account numbers")
    add(
        "--no-topology",
        action="store_true",
        help="leave neighbourhoods out of the report, and so never build the cloud",
    )
    tagging(command("tag", "print each user turn's terms as a JSON line"))
    add = tagging(command("label", "print the logs again, with model-labelled spans and states"))
    add("--ontology", required=True, metavar="FILE")

    add = command("export", "convert an ontology to an SGD schema or to Rasa's YAML", reads=False).add_argument
    add("ontology", metavar="ONTOLOGY")
    add("--to", required=True, choices=["sgd", "rasa"])
    add("-o", "--output", metavar="DIR", help="write schema.json, or domain.yml and nlu.yml, instead of printing")

    command("track", "print the state after each user turn as a JSON line").add_argument(
        "--model", required=True, help=f"{_MODEL} (multiwoz)"
    )

    add = command(
        "train", "train a tagger or a tracker; run it again to resume", inputs=False, output=True
    ).add_argument
    add("kind", choices=["tagger", "tracker"])
    add(
        "--data",
        nargs="+",
        required=True,
        metavar="INPUT",
        help="labelled logs, or a feature dataset's folder or Hub id",
    )
    add("--validation", nargs="+", metavar="INPUT", help="default: the dev split, or a tenth of the data")
    add("--preset", default="default", choices=["default", "paper"])
    add("--encoder", help="the public encoder to start from")
    add("--branches", nargs="+", help="a tagger's: encoder, mlm, image, codensity, wasserstein, or several joined by +")
    add("--schema", metavar="FILE", help="a tracker's slot kinds and values, as an SGD schema or an ontology.json")
    for flag, kind in (("epochs", int), ("batch-size", int), ("learning-rate", float), ("seed", int)):
        add(f"--{flag}", type=kind)
    add("--precision", choices=["auto", "no", "bf16", "fp16"])
    add("--set", type=_setting, nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="any other setting")
    add("--compact", action="store_true", help="save only a quantised difference from the encoder")
    add("--push-to-hub", metavar="REPO_ID")
    add("--public", action="store_true", help="allow a public repo")

    own = command("evaluate", "score a model or its predictions, as one JSON line", inputs=False)
    own.add_argument("what", choices=["terms", "states", "ontology"])
    own.add_argument("inputs", nargs="+", metavar="GOLD")
    either = own.add_mutually_exclusive_group()
    either.add_argument("--model", help=_MODEL)
    either.add_argument("--predictions", metavar="FILE", help="what tag or track printed, or an ontology.json")
    own.add_argument("--mode", default="balanced", help="the tagger's")
    own.add_argument("--count-names", action="store_true", help="domain and slot names are terms too, as in the paper")

    add = command("features", "write a dataset with feature columns, for load_dataset", output=True).add_argument
    add("--configs", nargs="+", choices=FEATURE_CONFIGS, default=FEATURE_CONFIGS)
    add("--count-names", action="store_true", help="domain and slot names are terms too, as in the paper")
    add("--exact-mlm", action="store_true", help="score every occurrence of a word, which takes hours on a CPU")
    add("--rank", type=int, help="the polytope's (default: 100, or less for a small corpus)")

    add = command(
        "explain", "write attributions and pictures for a tagger's terms or a tracker's updates", output=True
    ).add_argument
    add("--model", help=f"{_MODEL} (default: the shipped tagger)")
    add("--against", metavar="MODEL", help="a second tracker, whose attributions are subtracted")
    add("--words", nargs="+", help="the words to picture (default: the leading terms' words)")
    add("--most", type=int, help="words to picture (default: 5) or updates to attribute (default: 20)")

    add = command("push", "upload a model, a feature dataset or a metric, with its card", reads=False).add_argument
    add("folder", metavar="DIR")
    add("repo_id", metavar="REPO_ID")
    add("--public", action="store_true", help="repos are private without it; it is also needed for one that is public")
    return parser
