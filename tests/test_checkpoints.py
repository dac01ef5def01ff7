import json
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pytest
import torch
import transformers
from conftest import EXAMPLE, ROOT, python

import dialotope
from dialotope.hub_cards import publishing
from dialotope.hub_cards.cards import model_card
from dialotope.modeling.delta import compress, expand


def test_shipped_weights_are_small_and_become_an_ordinary_checkpoint(tagger, tmp_path):
    assert sum(file.stat().st_size for file in (ROOT / "dialotope/shipped").rglob("*.safetensors")) <= 45e6
    dialotope.TopologicalTagger.from_pretrained("default").save_pretrained(tmp_path)
    model, text = transformers.AutoModelForTokenClassification.from_pretrained(tmp_path), "a cheap hotel in Leeds"
    assert (tmp_path / "model.safetensors").exists() and type(model) is dialotope.TopologicalTagger
    pipe = transformers.pipeline("term-extraction", model=model)
    assert isinstance(pipe, transformers.Pipeline) and pipe(text, mode="recall") == tagger(text, mode="recall")


def test_a_compact_difference_is_close():
    base = {"a": torch.randn(128, 64), "same": torch.randn(128, 64)}
    weights = {
        "a": base["a"] + 0.01 * torch.randn(128, 64),
        "same": base["same"],
        "new": torch.randn(128, 64),
        "small": torch.randn(9),
    }
    found = expand(compress(weights, base)[0], base)
    errors = {name: (found[name] - weights[name]).abs().max().item() for name in weights}
    assert errors["same"] == errors["small"] == 0 and errors["a"] < 0.004 and errors["new"] < 0.02


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json", "polytope.safetensors"])
@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:99]), Path.unlink])
def test_a_damaged_checkpoint_gets_one_message(cli, tracker_folder, logs, tmp_path, name, damage):
    damage(shutil.copytree(tracker_folder, tmp_path / "model") / name)
    status, out, err = cli("track", logs, "--model", tmp_path / "model")
    assert (status, out, err.count("\n")) == (1, "", 1) and str(tmp_path / "model") in err


def test_a_compact_checkpoint_refuses_another_encoder(tmp_path):
    config = shutil.copytree(dialotope.locate("multiwoz"), tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"base_checksum": "0" * 16}))
    with pytest.raises(OSError, match="not the encoder that this model was tuned from"):
        dialotope.CpmBertForStateTracking.from_pretrained(tmp_path / "model")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_compact_checkpoint_goes_up_whole_with_its_owners_card(is_edited, monkeypatch, tmp_path):
    folder = shutil.copytree(dialotope.locate("multiwoz"), tmp_path / "multiwoz")
    if is_edited:
        (folder / "README.md").write_text("My own words")
    api = mock.Mock(**{"list_repo_files.return_value": []})
    monkeypatch.setattr(publishing, "HfApi", lambda: api)
    monkeypatch.setattr(publishing, "created_repo", lambda name, *_: mock.Mock(repo_id=name))
    monkeypatch.setattr(publishing, "CommitOperationAdd", lambda name, content: (name, content))
    dialotope.push(folder, "me/model")
    files = dict(api.create_commit.call_args.args[1])
    assert files.keys() >= {"model.safetensors", "training.json"} and "delta.safetensors" not in files
    assert files["README.md"] == folder / "README.md" if is_edited else b"me/model" in files["README.md"]


def test_the_wrong_kind_and_a_newer_format_are_refused(cli, tracker_folder, logs, tmp_path):
    assert "dialotope-tracker" in cli("tag", logs, "--model", tracker_folder)[2]
    config = shutil.copytree(tracker_folder, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    assert "upgrade" in cli("track", logs, "--model", tmp_path / "model")[2]


def test_names_in_a_card_stay_text(tracker_folder):
    config = json.loads((tracker_folder / "config.json").read_text()) | {
        "slots": [{"name": "<img src=x> [a](b)\n# `c`"}]
    }
    assert "&#60;img src=x&#62; &#91;a&#93;(b) &#35; &#96;c&#96;" in model_card(config, None)


def test_a_wheel_from_a_checkout_without_symlinks_runs_the_main_job(tmp_path):
    tracked = [*ROOT.glob("*.toml"), ROOT / "README.md", ROOT / "LICENSE"]
    for folder in ("dialotope", "modeling", "metrics", "datasets_scripts", "hub_cards"):
        shutil.copytree(
            ROOT / folder,
            tmp_path / "source" / folder,
            ignore=lambda at, names: [n for n in names if Path(at, n).is_symlink() or n == "__pycache__"],
        )
    for file in tracked:
        shutil.copy(file, tmp_path / "source")
    python("-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, tmp_path / "source")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name.removeprefix("dialotope/") for name in wheel.namelist() if "dist-info" not in name}
    sources = [
        file
        for folder in ("dialotope", "modeling", "metrics", "datasets_scripts", "hub_cards")
        for file in (ROOT / folder).rglob("*")
    ]
    assert packed == {
        f.relative_to(ROOT).as_posix().removeprefix("dialotope/")
        for f in sources
        if f.is_file() and "__pycache__" not in f.parts
    }
    script = "import dialotope.modeling as m; from dialotope.cli import main; print(m.__file__)\n"
    script += f"main(['extract', {str(EXAMPLE)!r}, '-o', 'out'])"
    printed = python("-c", script, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "site")})
    assert printed.startswith(str(tmp_path / "site")) and "Leeds" in printed
