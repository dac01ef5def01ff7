"""Reads a feature dataset back for training, from a folder or the Hub, with neither ripser nor the MLM."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .dialogue import Dialogue, InputError

INFO_FILE = "features.json"
FORMAT_VERSION = 1


class FeatureStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info = json.loads((folder / INFO_FILE).read_bytes())
        if self.info["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} has format {self.info['format_version']}; upgrade Dialotope to read it")

    def _batches(self, config: str) -> Iterator[Any]:
        import pyarrow.parquet

        for split in self.info["configs"].get(config, {}).get("rows", ()):
            yield from pyarrow.parquet.ParquetFile(self.folder / config / f"{split}.parquet").iter_batches(2048)

    def dialogues(self) -> Iterator[Dialogue]:
        for batch in self._batches("dialogues"):
            for row in batch.to_pylist():
                for turn in row["turns"]:
                    turn["state"] = turn["state"] and {pair["slot"]: pair["value"] for pair in turn["state"]}
                    turn["state"] = {} if turn["state"] == [] else turn["state"]
                    turn["acts"] = [(act["slot"], act["value"]) for act in turn["acts"]]
                turns = [{key: value for key, value in turn.items() if value is not None} for turn in row["turns"]]
                yield Dialogue.from_json(row | {"turns": turns})

    def give_topology(self, processor: Any) -> str | None:
        """Hands a tagger's processor the stored features and their cloud, and returns the cloud's fingerprint."""
        from ..modeling.topology import SHAPES, WordTopology

        if "topology" not in self.info:
            return None
        for batch in self._batches("tda_words"):
            features = {}
            for name, shape in SHAPES.items():
                values = getattr(batch[name], "storage", batch[name])
                for _ in shape:
                    values = values.flatten()
                features[name] = values.to_numpy().reshape(-1, *shape)
            processor.keep_features(batch["word"].to_pylist(), features)
        vocabulary, topology = json.loads((self.folder / "ambient_vocabulary.json").read_bytes()), self.info["topology"]
        processor.topology = WordTopology(vocabulary, topology["embedder"], pinned=topology["fingerprint"])
        return topology["fingerprint"]

    def mlm_scores(self) -> dict[str, float]:
        table = {}
        for batch in self._batches("mlm"):
            words, scores = (batch[name].flatten().to_pylist() for name in ("words", "mlm_score"))
            table.update(zip(map(str.lower, words), scores))
        return table

    def polytope(self, tokenizer: Any, rank: int | None) -> Any:
        """The stored polytope, if it has this rank and was fitted on this tokenizer's pieces."""
        from ..modeling.polytope import POLYTOPE_FILE, ConvexPolytope

        stored = self.info.get("polytope")
        if not stored or rank not in (None, stored["rank"]) or stored["vocabulary"] != vocabulary_checksum(tokenizer):
            return None
        return ConvexPolytope.load(self.folder / POLYTOPE_FILE, tokenizer)


def vocabulary_checksum(tokenizer: Any) -> str:
    import hashlib

    return hashlib.sha256(json.dumps(tokenizer.get_vocab(), sort_keys=True).encode()).hexdigest()[:16]


def open_features(source: str | os.PathLike[str]) -> FeatureStore | None:
    """The feature dataset in a folder or under a Hub id, or None if `source` is some other input."""
    path = Path(source)
    if not path.exists() and re.fullmatch(r"\w[\w-]*/[\w.-]+", str(source)) and not path.parent.exists():
        from huggingface_hub import snapshot_download

        from .reading import is_readable

        if is_readable(path.name):
            return None
        try:
            path = Path(snapshot_download(str(source), repo_type="dataset"))
        except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
            raise InputError(f"{source}: no such file, folder or dataset on the Hub ({type(error).__name__})") from None
    return FeatureStore(path) if (path / INFO_FILE).is_file() else None
