"""Copies of a process share long logs. Each test has its own interpreter, since pytest's may hold other threads."""

import subprocess
import sys
import textwrap

import psutil
import pytest
from conftest import EXAMPLE, python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import os, signal, sys, threading, time, torch
from dialotope.runtime.forks import forked_map, possible_forks
torch.set_num_threads(2)
"""


def run(program, *arguments):
    return python("-c", START + textwrap.dedent(program), *arguments, env={"CUDA_VISIBLE_DEVICES": ""}, timeout=240)


def test_results_keep_their_order_and_a_failure_is_reported():
    printed = run("""
        def slow_square(number):
            time.sleep(0.03 * (number % 3))
            return number * number, os.getpid()

        state = torch.get_rng_state()
        found = list(forked_map(slow_square, iter(range(11)), 2))
        print([(item, square) for item, (square, _) in found] == [(n, n * n) for n in range(11)])
        print(len({pid for _, (_, pid) in found} - {os.getpid()}), state.equal(torch.get_rng_state()))

        for work in (int, lambda _: os.kill(os.getpid(), signal.SIGKILL)):
            try:
                list(forked_map(work, ["1", "x", "3"], 2))
            except (ValueError, RuntimeError) as error:
                print(error)
    """).splitlines()
    assert printed[:3] == ["True", "2 True", "invalid literal for int() with base 10: 'x'"]
    assert "killed" in printed[3].lower() or "exited unexpectedly" in printed[3]


def test_nothing_is_forked_beside_another_thread_or_on_one_core():
    printed = run("""
        print(possible_forks())
        done = threading.Event()
        other = threading.Thread(target=done.wait)
        other.start()
        print(possible_forks())
        done.set()
        other.join()
        torch.set_num_threads(1)
        print(possible_forks())
    """)
    assert printed.split() == ["2", "0", "0"]


def test_the_copies_end_when_their_parent_is_killed():
    program = START + "for _ in forked_map(abs, range(99), 2): print(flush=True); time.sleep(60)"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        copies = psutil.Process(parent.pid).children()
        parent.kill()
    _, left = psutil.wait_procs(copies, timeout=15)
    assert len(copies) == 2
    assert all(own.status() == psutil.STATUS_ZOMBIE for own in left)


def test_extract_writes_the_same_files_with_copies_as_without(tmp_path):
    program = """
        from dialotope import extract, extraction, running
        extraction._CHUNK = 8000
        os.register_at_fork(after_in_parent=lambda: print("forked"))
        for name, least in (("alone", 10**9), ("shared", 0)):
            print(name)
            running._WORTH_FORKING = least
            extract(sys.argv[1], os.path.join(sys.argv[2], name), topology=False)
    """
    assert run(program, EXAMPLE, tmp_path).split() == ["alone", "shared", "forked", "forked"]
    for name in ("terms.csv", "ontology.json", "report.html"):
        assert (tmp_path / "shared" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()
