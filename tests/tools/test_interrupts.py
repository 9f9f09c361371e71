"""Ctrl-C reaches every process of a command, as it does from a terminal."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from studies import COMMAND, wait_for

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to a group of processes")

PLUGIN = """
import os
from pathlib import Path

from entworld.ecs import Phase, system


@system(Phase.SENSE)
def tell_of_work(world):
    Path(f"working-{os.getpid()}").touch()
"""
ENDLESS = {
    "match": "match river --matches 100000 --batch 8 --out rows.csv",
    "solve": "solve river --examples 100000 --out solutions.csv",
    "train": "train river --stage improve --rounds 100000 --out net.npz",
}


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return found


@pytest.mark.parametrize(
    ("name", "workers", "when"),
    [*((name, 2, "working") for name in ENDLESS), ("train", 1, "working"), ("train", 2, "starting")],
)
def test_ctrl_c_ends_a_command_quietly_with_all_its_workers(tmp_path, name, workers, when):
    (tmp_path / "tell.py").write_text(PLUGIN)
    arguments = [*COMMAND, *ENDLESS[name].split(), "--workers", str(workers), "--plugin", "tell.py"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0) as command:
        try:
            parent = psutil.Process(command.pid)
            if when == "starting":
                wait_for(lambda: len(parent.children()) >= workers)
            else:
                wait_for(lambda: len(list(tmp_path.glob("working-*"))) == workers or command.poll())
            children = parent.children(recursive=True)
            os.killpg(command.pid, signal.SIGINT)
            errors = command.communicate(timeout=60)[1]
            wait_for(lambda: not living(children), seconds=10)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(command.pid, signal.SIGKILL)
    assert command.returncode == 130, errors
    assert "Traceback" not in errors and "Warning" not in errors
    assert not list(tmp_path.glob(".*.part*"))
