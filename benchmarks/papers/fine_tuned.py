"""Does topology help our own tagger, when its encoder is tuned on few labels?"""

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from dialotope import Dialogue, Turn
from dialotope.datasets_scripts.dialogue import USER
from dialotope.training.run import fingerprint, run_training
from dialotope.training.settings import preset
from recipes.corpora import training_data
from recipes.runs import run_path

from .controls import topology
from .few_labels import ABROAD, SCORED, compared, labelled, scored, scores_of
from .queue import SEEDS, Figures, Run
from .tagging import tag_probabilities
from .term_data import MULTIWOZ, Gold, Part

_FUSED = ["encoder+image+codensity+wasserstein"]
_BRANCHES = {"alone": ["encoder"], "static": _FUSED, "random": _FUSED}
BASE = preset("tagger", "default").updated(
    start_from=None, calibrate=False, validation_examples=100, learning_rate=1e-4, monitor="loss", patience=20
)
_SIZES = {100: BASE.updated(epochs=15, batch_size=8), 1000: BASE.updated(epochs=5, batch_size=16)}


def lone_dialogues(turns: Gold) -> list[Dialogue]:
    return [Dialogue(str(number), [Turn(USER, turn.text, turn.spans)]) for number, turn in enumerate(turns.turns)]


def _one_tagger(utterances: int, design: str, seed: int) -> Figures:
    settings = _SIZES[utterances].updated(branches=_BRANCHES[design], seed=seed)
    validation = lone_dialogues(scored(Part(MULTIWOZ, "dev")))
    data = training_data({MULTIWOZ: lone_dialogues(labelled(utterances, seed))}, validation)
    work = run_path(f"pays-tuned-{design}", fingerprint(data, settings))
    model, _ = run_training("tagger", data, settings, work, topology=topology(seed if design == "random" else None))
    shutil.rmtree(work, ignore_errors=True)
    return scores_of(lambda part: tag_probabilities(model, scored(part)))


def _all_taggers(utterances: int) -> Figures:
    return compared({design: [_one_tagger(utterances, design, seed) for seed in SEEDS] for design in _BRANCHES})


def runs() -> Iterator[Run]:
    for utterances, settings in _SIZES.items():
        examples = settings.epochs * (utterances + settings.validation_examples) + SCORED * (1 + len(ABROAD)) / 4
        load = {"MiniLM tagger": len(_BRANCHES) * len(SEEDS) * examples}
        yield Run(f"pays-tuned-{utterances}", partial(_all_taggers, utterances), asdict(settings), load)
