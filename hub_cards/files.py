"""The files that make up a checkpoint."""

from pathlib import Path

RECORD_FILE = "training.json"


def model_files() -> list[str]:
    """As glob patterns."""
    code = [file.name for file in (Path(__file__).parents[1] / "modeling").glob("[a-z]*.py")]
    settings = ["config.json", "processor_config.json", "tokenizer.json", "tokenizer_config.json", RECORD_FILE]
    weights = ["model*.safetensors", "model.safetensors.index.json", "polytope.safetensors", "ambient_vocabulary.json"]
    return [*settings, *weights, *code]
