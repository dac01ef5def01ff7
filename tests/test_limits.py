"""The real limits, each in a process that has 1 GB of address space."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

resource = pytest.importorskip("resource")


def endless_line(path):
    path.write_bytes(gzip.compress(b"a" * (1 << 24)) * 4)


def endless_blank_lines(path):
    path.write_bytes(gzip.compress(b"\n" * (1 << 24)) * 260)


def huge_document(path):
    path.write_bytes(gzip.compress(b"[") + gzip.compress(b"1," * (1 << 23)) * 40)


def long_turn(path):
    path.write_text(json.dumps({"turns": [{"speaker": "user", "text": "a " * 50_001}]}))


def long_dialogue(path):
    path.write_text("conversation_id,role,message\n" + "1,user,hello\n" * 100_001)


def deep_nesting(path):
    path.write_text('{"turns": ' + "[" * 1_000_000 + "]" * 1_000_000 + "}")


def huge_member(path):
    entry = tarfile.TarInfo("logs.csv")
    entry.size = 5 << 30
    path.write_bytes(entry.tobuf() + bytes(1024))


def huge_workbook(path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<worksheet/>")
        archive.filelist[0].file_size = 1 << 30
    path.write_bytes(content.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("write", "name", "message"),
    [
        (endless_line, "a.txt.gz", "line 1: over the limit of 33,554,432 characters"),
        (endless_blank_lines, "a.jsonl.gz", "more than the limit of 4,096 MiB"),
        (huge_document, "a.json.gz", "over the limit of 512 MiB"),
        (long_turn, "a.jsonl", "over the limit of 100,000"),
        (long_dialogue, "a.csv", "limit of 100,000 turns"),
        (deep_nesting, "a.jsonl", "depth"),
        (huge_member, "a.tar", "more than the limit of 4,096 MiB"),
        (huge_workbook, "a.xlsx", "more than the limit of 512 MiB"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, write, name, message):
    write(tmp_path / name)
    done = subprocess.run(
        [sys.executable, "-m", "dialotope", "tag", tmp_path / name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1) and message in done.stderr
