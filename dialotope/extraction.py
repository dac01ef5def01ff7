"""The main job: from logs to terms, an ontology and a report; and from an ontology back to labelled logs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .datasets_scripts.dialogue import Dialogue
from .datasets_scripts.readers.corpus import Corpus, Inputs, as_corpus
from .datasets_scripts.readers.options import ReadOptions
from .modeling.schema import Ontology, SchemaSource
from .running import each_dialogue, release_memory, tagger_for
from .runtime.devices import Device, on_its_device
from .runtime.loading import Model, check_model
from .runtime.outputs import check_folder, staged
from .runtime.processes import is_main

if TYPE_CHECKING:
    from .ontology.findings import Findings, Term
    from .ontology.mentions import MentionFinder

FILES = ("terms.csv", "ontology.json", "report.html")
_NEVER_EDITED = ("terms.csv", "report.html")  # an ontology.json that is not ours is kept as an edit, and is no obstacle
_CHUNK = 300_000  # characters at a time; their mentions' contexts take far more memory than their text


@dataclass
class Extraction:
    terms: list["Term"]
    ontology: Ontology
    user_turns: int
    files: list[str] = field(default_factory=list)  # the names that were written
    intents: list[str | None] = field(default_factory=list)  # that of each dialogue, in order


def _finder(corpus: Corpus, model: Model, mode: str) -> "MentionFinder":
    from .ontology.mentions import MentionFinder

    if isinstance(model, MentionFinder):
        return model
    tagger = tagger_for(corpus, model, mode)
    return MentionFinder(tagger, mode, tagger if model in (None, "default") else None)


def _paths(inputs: Inputs) -> list[str | os.PathLike[str]]:
    sources = inputs if isinstance(inputs, list) else [inputs]
    return [source for source in sources if isinstance(source, str | os.PathLike)]


def _findings(corpus: Corpus, finder: "MentionFinder", mask: bool, examples: bool) -> "Findings":
    from .ontology.induction import induce, masked_openings
    from .ontology.mentions import gathered
    from .ontology.missed_details import mask_missed_details
    from .ontology.sentences import SentenceEncoder

    tagged = each_dialogue(corpus, lambda dialogues: finder(dialogues, mask), "Tagging", _CHUNK, may_fork=True)
    mentions, vectors = gathered(found for _, found in tagged)
    mask_missed_details(mentions)
    openings = masked_openings(corpus, mentions)
    return induce(mentions, vectors, openings, finder.judges, SentenceEncoder(), quote=examples)


@on_its_device
def extract(
    inputs: Inputs,
    folder: str | os.PathLike[str] | None = None,
    model: Model = None,
    mode: str = "balanced",
    mask: bool = True,
    topology: bool = True,
    split: str | None = None,
    options: ReadOptions | None = None,
    examples: bool = True,
    *,
    device: Device = None,
) -> Extraction:
    """Finds the terms, slots and intents. With a `folder`, it writes terms.csv, ontology.json and report.html.

    `mask` hides private details, whose slots are then marked sensitive. `topology` puts the leading terms'
    neighbourhoods in the report. Without `examples`, no file holds a transcript or a quotation. A file that was edited
    is kept, and its successor gets `.new` in its name.
    """
    check_model(model)
    if folder is not None:
        check_folder(Path(folder), _NEVER_EDITED, _paths(inputs))
    corpus = as_corpus(inputs, split, options)

    from .report.page import report_html
    from .report.spreadsheet import terms_csv

    finder = _finder(corpus, model, mode)
    findings = _findings(corpus, finder, mask, examples)
    masker = finder.masker if mask else None
    del finder  # the report needs its memory
    release_memory()
    intents = [request.intent for request in findings.requests]
    result = Extraction(findings.terms, findings.ontology, corpus.user_turns, intents=intents)
    if folder is not None and is_main():
        texts = (
            terms_csv(findings, examples),
            findings.ontology.dumps(),
            report_html(corpus, findings, masker=masker, topology=topology, examples=examples),
        )
        with staged(Path(folder), keep_edited=FILES, written=result.files) as scratch:
            for name, text in zip(FILES, texts):
                (scratch / name).write_bytes(text.encode())
    return result


@on_its_device
def label(
    inputs: Inputs,
    ontology: SchemaSource,
    model: Model = None,
    mode: str = "balanced",
    split: str | None = None,
    options: ReadOptions | None = None,
    *,
    device: Device = None,
) -> Iterator[Dialogue]:
    """Yields the dialogues with model-labelled spans, states and intents, in place of any labels that they had."""
    check_model(model)
    ontology = Ontology.load(ontology)
    corpus = as_corpus(inputs, split, options)

    from .ontology.labelling import Labeller

    labeller = Labeller(ontology, _finder(corpus, model, mode))
    for _, labelled in each_dialogue(corpus, labeller, "Labelling", _CHUNK):
        yield labelled
