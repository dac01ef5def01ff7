"""A run's whole state in one safetensors file, so that a run which was killed goes on to the same weights."""

import json
import os
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

RESUME_FILE = ".resume.safetensors"
Weights = dict[str, torch.Tensor]


def save_run(path: Path, groups: dict[str, Weights], optimizer: Any, progress: dict[str, Any]) -> None:
    moments = {
        f"{index}/{key}": v for index, state in optimizer.state_dict()["state"].items() for key, v in state.items()
    }
    tensors = {
        f"{group}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
        for group, weights in {**groups, "optimizer": moments}.items()
        for name, tensor in weights.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    try:
        save_file(tensors, partial, {"progress": json.dumps(progress)})
        os.replace(partial, path)
    except SafetensorError as error:
        raise OSError(f"{path}: the checkpoint could not be written ({error})") from error
    finally:
        partial.unlink(missing_ok=True)


def load_run(path: Path, groups: dict[str, Weights], optimizer: Any, fingerprint: str) -> dict[str, Any]:
    """Fills `groups` and the optimizer in place, and returns the progress."""
    try:
        with safe_open(path, "pt") as file:
            progress = json.loads(file.metadata()["progress"])
        tensors = load_file(path)
    except SafetensorError as error:
        raise OSError(f"{path} is damaged ({error}); delete it to train from the start") from error
    if progress["fingerprint"] != fingerprint:
        raise OSError(f"{path} is an unfinished run with other data or settings; delete it, or use another folder")
    moments: dict[int, Weights] = {}
    for key, tensor in tensors.items():
        group, name = key.split("/", 1)
        if group == "optimizer":
            index, name = name.split("/")
            moments.setdefault(int(index), {})[name] = tensor.clone()
        else:
            groups[group][name].detach().copy_(tensor)
    optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
    return progress
