"""Runs a tagger or a tracker over a corpus, in order, in flat memory, and shared among launched processes."""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from .datasets_scripts.dialogue import Dialogue
from .datasets_scripts.readers.corpus import Corpus, Inputs, as_corpus
from .datasets_scripts.readers.options import ReadOptions
from .modeling.moments import moment
from .modeling.progress import progress_bar
from .modeling.schema import Ontology, SchemaSource
from .runtime.devices import Device, on_its_device
from .runtime.forks import forked_map, possible_forks
from .runtime.loading import Model, check_model, check_tracker, pipeline
from .runtime.processes import shared_stream, weighed_chunks

if TYPE_CHECKING:
    from .modeling.auto import StateTrackingPipeline, TermExtractionPipeline
    from .modeling.conversation import Reading

R = TypeVar("R")
Terms = list[dict[str, Any]]
Work = Callable[[Sequence[Dialogue]], Sequence[R]]
_WORTH_FORKING = 10_000  # user turns


def release_memory() -> None:
    """glibc keeps freed tensors' memory where small objects lie among it, and a long run would double in size."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _weight(dialogue: Dialogue) -> int:
    return sum(len(turn.text) + 20 for turn in dialogue.turns)


def _forked_stream(work: Work[R], corpus: Corpus, characters: int, forks: int) -> Iterator[tuple[Dialogue, R]]:
    """This process does the first chunk itself, so that all which `work` loads is loaded once."""
    chunks = weighed_chunks(corpus, characters, _weight)
    first = next(chunks)
    yield from zip(first, work(first))
    for chunk, results in forked_map(work, chunks, forks):
        yield from zip(chunk, results)


def each_dialogue(
    corpus: Corpus, work: Work[R], doing: str, characters: int = 800_000, may_fork: bool = False
) -> Iterator[tuple[Dialogue, R]]:
    """With `may_fork`, copies of this process share a long corpus, and what `work` changes there is lost."""

    def work_and_release(dialogues: Sequence[Dialogue]) -> Sequence[R]:
        results = work(dialogues)
        release_memory()
        return results

    forks = possible_forks() if may_fork and corpus.user_turns >= _WORTH_FORKING else 0
    if forks:
        stream = _forked_stream(work_and_release, corpus, characters, forks)
    else:
        stream = shared_stream(work_and_release, corpus, characters, _weight)
    with progress_bar(doing, corpus.user_turns, "turn") as bar:
        for dialogue, result in stream:
            yield dialogue, result
            bar.update(len(dialogue.user_turns()))


def tagger_for(corpus: Corpus, model: Model, mode: str) -> "TermExtractionPipeline":
    """The pipeline, after its first pass over the corpus if the mode has an MLM branch."""
    tagger = pipeline("term-extraction", model)
    if "mlm" in tagger.model.config.features(list(tagger.model.config.mode(mode))):
        tagger.processor.score_corpus(corpus.user_texts())
    return tagger


def terms_of(tagger: "TermExtractionPipeline", dialogues: Sequence[Dialogue], **settings: Any) -> list[list[Terms]]:
    """For each dialogue, the terms of each user turn."""
    found = iter(tagger([turn.text for dialogue in dialogues for _, turn in dialogue.user_turns()], **settings))
    return [[next(found) for _ in dialogue.user_turns()] for dialogue in dialogues]


@on_its_device
def tag(
    inputs: Inputs,
    model: Model = None,
    mode: str = "balanced",
    split: str | None = None,
    options: ReadOptions | None = None,
    *,
    device: Device = None,
) -> Iterator[dict[str, Any]]:
    """Yields {"dialogue", "turn", "text", "terms"} for each user turn."""
    check_model(model)
    corpus = as_corpus(inputs, split, options)
    tagger = tagger_for(corpus, model, mode)
    for dialogue, found in each_dialogue(corpus, lambda part: terms_of(tagger, part, mode=mode), "Tagging"):
        for (index, turn), terms in zip(dialogue.user_turns(), found):
            yield {"dialogue": dialogue.id, "turn": index, "text": turn.text, "terms": terms}


def readings_of(
    tracker: "StateTrackingPipeline", dialogues: Sequence[Dialogue], now: datetime | None = None
) -> list[list["Reading"]]:
    """Only speakers, texts and times are read, never labels."""
    turns = [[{"speaker": t.speaker, "text": t.text, "time": t.time} for t in d.turns] for d in dialogues]
    return tracker.readings(turns, now)


@on_its_device
def track(
    inputs: Inputs,
    model: Model = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    schema: SchemaSource | None = None,
    now: datetime | str | None = None,
    *,
    device: Device = None,
) -> Iterator[dict[str, Any]]:
    """Yields {"dialogue", "turn", "state", "values", "scores"} for each user turn.

    The shipped general tracker reads `schema`, unless `model` names another. A relative date counts from its turn's
    own time, or else from `now`.
    """
    check_tracker(model, schema)
    ontology, today = None if schema is None else Ontology.load(schema), moment(now)
    corpus = as_corpus(inputs, split, options)
    tracker = pipeline("state-tracking", model, schema=ontology)
    for dialogue, readings in each_dialogue(corpus, lambda part: readings_of(tracker, part, today), "Tracking"):
        for (index, _), reading in zip(dialogue.user_turns(), readings):
            yield {"dialogue": dialogue.id, "turn": index, **reading._asdict()}
