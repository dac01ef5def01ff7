"""Uploads a model, a feature dataset or a metric. Nothing else in Dialotope sends anything anywhere."""

import json
import os
import shutil
import tempfile
from collections.abc import Container
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi

from ..modeling.sharing import created_repo, hub_errors
from .cards import dataset_card, metric_card, model_card
from .files import RECORD_FILE, model_files

METRICS = ("term_match", "joint_goal_accuracy")
_PACKAGE = Path(__file__).parents[1]
Files = dict[str, Path | bytes]


def located(folder: str | os.PathLike[str]) -> tuple[Path, str]:
    """The folder, which may be given by the name of a metric or a shipped model, and the type of repo that it makes."""
    source = Path(folder)
    if not source.is_dir() and source.name == str(folder):
        packaged = [_PACKAGE / part / source.name for part in ("metrics", "shipped")]
        source = next(filter(Path.is_dir, packaged), source)
    name = source.resolve().name
    if (source / "config.json").is_file():
        return source, "model"
    if (source / "features.json").is_file():
        return source, "dataset"
    if name in METRICS and (source / f"{name}.py").is_file():
        return source, "space"
    raise FileNotFoundError(f"{folder} is not a folder of a Dialotope model, feature dataset or metric")


def upload(source: Path, repo_type: str, repo_id: str, public: bool) -> str:
    """Uploads in one commit and returns the repo's URL. `dialotope.push` checks the content first."""
    url = created_repo(repo_id, repo_type, public)
    gather = {"model": _model_files, "dataset": _dataset_files, "space": _metric_files}[repo_type]
    with tempfile.TemporaryDirectory() as scratch:
        files = gather(source, url.repo_id, Path(scratch))
        with hub_errors(url.repo_id):
            api = HfApi()
            left_over = set(api.list_repo_files(url.repo_id, repo_type=repo_type)) - files.keys()
            stale = sorted(filter(_is_table, left_over)) if repo_type == "dataset" else []
            operations: list[CommitOperation] = [CommitOperationDelete(name) for name in stale]
            operations += [CommitOperationAdd(name, content) for name, content in files.items()]
            api.create_commit(url.repo_id, operations, commit_message="Upload with Dialotope", repo_type=repo_type)
    return str(url)


def _is_table(name: str) -> bool:
    return name.endswith(".parquet") and Path(name).parent.name in ("tda", "tda_words", "mlm", "cpm", "dialogues")


def _card(folder: Path, as_written: Container[str], for_hub: str) -> Path | bytes:
    """The card with the repo's id in its snippet, unless its owner has edited it."""
    card = folder / "README.md"
    return card if card.is_file() and card.read_text(encoding="utf-8") not in as_written else for_hub.encode()


def _model_files(folder: Path, repo_id: str, scratch: Path) -> Files:
    config = json.loads((folder / "config.json").read_bytes())
    if not str(config.get("model_type")).startswith("dialotope-"):
        raise ValueError(f"{folder} is not a Dialotope model")
    record = json.loads((folder / RECORD_FILE).read_bytes()) if (folder / RECORD_FILE).is_file() else None
    as_written = [model_card(config, record, name) for name in (".", folder.name)]  # a shipped model's has its name
    card = _card(folder, as_written, model_card(config | {"base_checksum": None}, record, repo_id))
    if config.get("base_checksum"):
        from ..modeling.auto import TASKS

        classes = {model.config_class.model_type: model for model, _ in TASKS.values()}
        classes[config["model_type"]].from_pretrained(folder).save_pretrained(scratch)
        if record:
            shutil.copy(folder / RECORD_FILE, scratch)
        folder = scratch
    return {**{file.name: file for pattern in model_files() for file in folder.glob(pattern)}, "README.md": card}


def _dataset_files(folder: Path, repo_id: str, scratch: Path) -> Files:
    info = json.loads((folder / "features.json").read_bytes())
    names = [f"{config}/{split}.parquet" for config, entry in info["configs"].items() for split in entry["rows"]]
    names.append("features.json")
    if "topology" in info:
        names.append("ambient_vocabulary.json")
    if "polytope" in info:
        names.append("polytope.safetensors")
    return {
        **{name: folder / name for name in names},
        "README.md": _card(folder, [dataset_card(info)], dataset_card(info, repo_id)),
    }


def _metric_files(folder: Path, repo_id: str, scratch: Path) -> Files:
    """`evaluate` looks for a script with the repo's own name."""
    metric = folder.resolve().name
    files: Files = {file.name: file for pattern in ("*_scores.py", "values.py") for file in folder.glob(pattern)}
    return files | {
        f"{repo_id.rpartition('/')[2]}.py": folder / f"{metric}.py",
        "README.md": metric_card(metric, repo_id).encode(),
    }
