"""Explanations of words, polytopes and trackers. Each result holds its data, and draws itself with `.figure()`."""

from importlib import import_module
from typing import Any

_HOMES = {
    "explain": "command",
    "explain_word": "words",
    "explain_polytope": "polytopes",
    "attribute": "attributions",
    "vertex_importance": "attributions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
