import os
import signal
import stat
import subprocess
import sys

import numpy as np
import pytest
from conftest import EXAMPLE
from safetensors.numpy import save_file

from dialotope import Dialogue, Turn
from dialotope.datasets_scripts.readers.corpus import Corpus
from dialotope.runtime.outputs import staged

resource = pytest.importorskip("resource")


@pytest.fixture
def small_disk():
    """Runs a function while no file can grow past 4,000 bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)

    def run(write):
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, before[1]))
        try:
            write()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return run


def write_text(path):
    path.write_text("x" * 5000)


def write_stream(path):
    with open(str(path), "w") as file:
        file.write("x" * 50_000)


def write_weights(path):
    save_file({"weight": np.zeros(5000)}, path)


@pytest.mark.parametrize("write", [write_text, write_stream, write_weights])
def test_a_failed_write_names_the_file_and_the_cause(tmp_path, small_disk, write):
    with pytest.raises(OSError) as caught, staged(tmp_path / "out") as scratch:
        (scratch / "small").write_text("fits")
        small_disk(lambda: write(scratch / "large"))
    assert str(caught.value) == f"{tmp_path}/out/large: could not be written (File too large)"
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_standard_output_is_named():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "dialotope", "inspect", EXAMPLE]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr == "dialotope: standard output: could not be written (No space left on device)\n"


def test_a_killed_runs_scratch_folder_is_cleared_and_a_live_ones_is_kept(tmp_path):
    script = """
import pathlib, sys
from dialotope.runtime.outputs import staged
with staged(pathlib.Path(sys.argv[1])) as scratch:
    (scratch / "half").write_text("x")
    print(flush=True)
    input()
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        with staged(tmp_path):
            pass
        assert len(list(tmp_path.glob(".partial-*/**/half"))) == 1
        other.send_signal(signal.SIGKILL)
        other.wait()
    with staged(tmp_path):
        pass
    assert not list(tmp_path.glob(".partial-*"))


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_weights_get_the_permissions_of_the_files_beside_them(tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        with staged(tmp_path) as scratch:
            write_text(scratch / "config.json")
            write_weights(scratch / "model.safetensors")
    finally:
        os.umask(before)
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("[!.]*")} == {mode}


def test_a_full_scratch_folder_is_named(small_disk):
    dialogues = [Dialogue("a", [Turn("user", "x" * 20_000)])]
    with pytest.raises(OSError, match=r"a scratch file in .*: could not be written \(File too large\); TMPDIR"):
        small_disk(lambda: Corpus(dialogues))


def test_a_whole_result_removes_what_is_left_of_the_last_unless_it_was_edited(tmp_path):
    with staged(tmp_path, whole=True) as scratch:
        for name in ("edited", "untouched"):
            (scratch / name).write_text("first")
    (tmp_path / "edited").write_text("mine")
    with staged(tmp_path, whole=True) as scratch:
        (scratch / "later").write_text("second")
    assert {file.name: file.read_text() for file in tmp_path.glob("[!.]*")} == {"edited": "mine", "later": "second"}


def test_an_export_says_where_it_kept_an_edited_file(cli, tmp_path):
    export = ("export", EXAMPLE.with_name("party.json"), "--to", "sgd", "-o", tmp_path)
    assert cli(*export) == (0, "", f"Wrote schema.json to {tmp_path}.\n")
    (tmp_path / "schema.json").write_text("mine")
    assert "schema.new.json" in cli(*export)[2] and (tmp_path / "schema.json").read_text() == "mine"
