"""The dialogues of a training run, and any features that were computed for them beforehand."""

import hashlib
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from ..datasets_scripts.dialogue import Dialogue, InputError
from ..datasets_scripts.features.store import FeatureStore, open_features
from ..datasets_scripts.readers.options import ReadOptions
from ..datasets_scripts.readers.reading import Source, Sources, as_list, read
from ..datasets_scripts.readers.releases import credit
from ..datasets_scripts.readers.splits import pick_split
from ..datasets_scripts.readers.summary import one_summary, reported
from ..modeling.progress import with_progress


@dataclass
class TrainingData:
    train: list[list[Dialogue]]  # a list for each input, so that small corpora are not drowned by large ones
    validation: list[Dialogue]
    sources: list[dict[str, Any]] = field(default_factory=list)  # names, sizes and credits, for the card
    store: FeatureStore | None = None
    sensitive: set[str] = field(default_factory=set)  # slots whose values are stored nowhere
    fewest: int = 1  # dialogues that must say a value or a word, for a checkpoint to hold it
    shares: list[float] | None = None  # of a tagger's examples, for each input; by default, by the root of its size

    @property
    def dialogues(self) -> list[Dialogue]:
        return [dialogue for part in self.train for dialogue in part]

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for dialogue in (*self.dialogues, *self.validation):
            digest.update(orjson.dumps(dialogue.to_json()))
        return digest.hexdigest()[:16]

    def validation_sample(self, user_turns: int) -> list[Dialogue]:
        sample = []
        for dialogue in random.Random(0).sample(self.validation, len(self.validation)):
            if user_turns <= 0:
                break
            sample.append(dialogue)
            user_turns -= len(dialogue.user_turns())
        return sample


@one_summary()
def load_data(
    kind: str,
    data: Sources,
    validation: Sources | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
) -> TrainingData:
    """Trains on `split` (train) and validates on dev. An input with no dev split lends a tenth of its dialogues."""
    result, sources = TrainingData([], []), as_list(data)
    or_whole = split is None or len(sources) > 1
    split = split or "train"
    for source in sources:
        store = open_features(source)
        given = reported(store.dialogues()) if store else read(source, None, options)
        found = list(with_progress(given, "Reading", "dialogues"))
        train = _labelled(kind, source, pick_split(found, str(source), split, or_whole))
        if validation is None:
            dev = [dialogue for dialogue in found if dialogue.split == "dev" and split not in ("dev", "all")]
            if not dev and len(train) > 1:
                train, dev = _hold_out(train)
            result.validation += dev
        result.train.append(train)
        result.sources.append({"name": Path(source).name, "dialogues": len(train), "credit": credit(train)})
        result.store = store or result.store
    for source in as_list(validation or []):
        if store := open_features(source):
            found = [dialogue for dialogue in store.dialogues() if dialogue.split in ("dev", None)]
        else:
            found = list(read(source, "dev", options, or_whole=True))
        result.validation += _labelled(kind, source, found)
    if not result.validation:
        raise InputError("training needs at least two labelled dialogues, one of them to validate on")
    return result


def _hold_out(dialogues: list[Dialogue]) -> tuple[list[Dialogue], list[Dialogue]]:
    """The rest, and a tenth of them or at most a thousand."""
    size = min(1000, max(1, len(dialogues) // 10))
    held = set(random.Random(0).sample(range(len(dialogues)), size))
    rest = [dialogue for at, dialogue in enumerate(dialogues) if at not in held]
    return rest, [dialogues[at] for at in sorted(held)]


def _labelled(kind: str, source: Source, dialogues: list[Dialogue]) -> list[Dialogue]:
    def has_labels(dialogue: Dialogue) -> bool:
        return any(t.state is not None or (kind == "tagger" and t.spans is not None) for _, t in dialogue.user_turns())

    if found := list(filter(has_labels, dialogues)):
        return found
    wanted = '"state"' if kind == "tracker" else '"spans" or "state"'
    raise InputError(f"{source}: no user turn has {wanted} to train on; `dialotope label` can add them")
