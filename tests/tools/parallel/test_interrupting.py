"""Ctrl-C, sent to the whole process group as a terminal does, ends each long command and all its workers."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from studies import COMMAND, wait_for
from watching import x_server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to a process group")

HERALD = """
from pathlib import Path
from entworld.ecs import Phase, system

@system(Phase.SETTLE)
def herald(world):
    Path("ticking").touch()
"""
SWALLOWER = """
import signal
from entworld.ecs import Phase, system

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@system(Phase.SETTLE)
def swallow(world):
    if world.tick == 1:
        Doomed()
"""
MID_START = """
import _thread
from multiprocessing import util

def spawn_and_interrupt(path, arguments, descriptors, spawn=util.spawnv_passfds):
    pid = spawn(path, arguments, descriptors)
    if "spawn_main" in str(arguments):
        _thread.interrupt_main()  # as when the signal goes to a thread that does not block it
    return pid

util.spawnv_passfds = spawn_and_interrupt
"""
TRAINING = "train river --stage improve --rounds 100000 --out net.npz --plugin plugin.py"
FOR_EVER = "house --ticks 999999999 --plugin plugin.py"


def is_ticking(folder, process):
    return (folder / "ticking").exists()


def has_a_worker(folder, process):
    with suppress(psutil.NoSuchProcess):
        return any("spawn_main" in " ".join(each.cmdline()) for each in psutil.Process(process.pid).children(True))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def outcome(folder, arguments, ready=None, plugin=HERALD, **environment):
    """The exit status, the errors and the files that are left."""
    (folder / "plugin.py").write_text(plugin)
    process = subprocess.Popen(
        [*COMMAND, *arguments.split()],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    try:
        workers = []
        if ready:
            wait_for(lambda: process.poll() is not None or ready(folder, process))
            workers = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=240)[1]
        wait_for(lambda: not any(map(is_alive, workers)), seconds=20)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert "Traceback" not in errors and "Warning" not in errors
    left = {path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}
    return process.returncode, left - {"plugin.py", "ticking"}


@pytest.mark.parametrize(
    ("arguments", "ready"),
    [
        (f"run {FOR_EVER} --trace a.jsonl --record a.gif --metrics a.csv --save a.save", is_ticking),
        (f"view {FOR_EVER} --no-window --record a.mp4", is_ticking),
        (f"sweep {FOR_EVER} --seeds 4 --workers 2 --out a.csv", is_ticking),
        (f"sweep {FOR_EVER} --seeds 4 --workers 2 --out a.csv", has_a_worker),
        ("replicate thirteen_roads --workers 2 --out results --plugin plugin.py", is_ticking),
        ("bench workers", has_a_worker),
        ("match river --matches 100000 --batch 8 --workers 2 --out a.csv --plugin plugin.py", is_ticking),
        ("solve river --examples 100000 --workers 2 --out a.csv --plugin plugin.py", is_ticking),
        (f"{TRAINING} --workers 1", is_ticking),
        (f"{TRAINING} --workers 2", is_ticking),
        (f"{TRAINING} --workers 2", has_a_worker),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else value.__name__,
)
def test_nothing_half_done_is_left(tmp_path, arguments, ready):
    status, left = outcome(tmp_path, arguments, ready)
    assert status == 130 and left <= {"a.csv.journal", "net.npz", "net.checkpoint.npz"}


def test_the_window(tmp_path):
    assert outcome(tmp_path, f"view {FOR_EVER} --trace a.jsonl", is_ticking, DISPLAY=x_server()) == (130, set())


def test_one_that_lands_in_a_finaliser_is_not_lost(tmp_path):
    assert outcome(tmp_path, f"run {FOR_EVER}", plugin=SWALLOWER) == (130, set())


@pytest.mark.parametrize("arguments", [f"sweep {FOR_EVER} --seeds 4 --out a.csv", TRAINING], ids=["sweep", "train"])
def test_one_that_lands_while_a_worker_is_half_started(tmp_path, arguments):
    (tmp_path / "sitecustomize.py").write_text(MID_START)  # train starts its workers before it reads a plugin
    assert outcome(tmp_path, f"{arguments} --workers 2", PYTHONPATH=str(tmp_path))[0] == 130
