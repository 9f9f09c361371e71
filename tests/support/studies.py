"""A small study for tests of sweeps, with a plugin that can be told to misbehave."""

import csv
import os
import subprocess
import sys
import time

SCENARIO = """
seed: 10
params: {guests: 2, trouble: none}
map: {file: hall.map, areas: {start: [[0, 0], [2, 2]]}}
plugins: [trouble.py]
entities:
  guest:
    is: walker
    count: "${guests}"
    in: start
    Trouble: {kind: "${trouble}"}
    do: [{wait: {uniform: [0, 9]}}, {go_to: [7, 1]}, leave]
"""
PLUGIN = """
import os
import time
from pathlib import Path

from entworld.ecs import Phase, component, system
from entworld.tools.experiments import metric


@component
class Trouble:
    kind: str = "none"


@system(Phase.SENSE)
def make_trouble(world):
    kinds = {trouble.kind for _, trouble in world.query(Trouble)}
    if "raises" in kinds:
        raise ZeroDivisionError("on purpose")
    if "dies" in kinds:
        os._exit(1)
    if world.tick == 1 and (folder := os.environ.get("STUDY_LOG")):
        with (Path(folder) / "started").open("a") as log:
            print(world.seed, os.getpid(), file=log)
        if world.seed == 12 and (gate := Path(folder) / "gate").exists():
            gate.unlink()
            (Path(folder) / f"stuck-{os.getpid()}").touch()
            time.sleep(300)


@metric
def twice_the_ticks(world):
    return 2 * world.tick
"""
COMMAND = [sys.executable, "-m", "entworld.tools.cli"]


def write_study(folder):
    folder.mkdir(exist_ok=True)
    (folder / "hall.map").write_text("height 3\nwidth 8\nmap\n" + "........\n" * 3)
    (folder / "trouble.py").write_text(PLUGIN)
    (folder / "study.yaml").write_text(SCENARIO)
    return folder / "study.yaml"


def logging_to(folder):
    """An environment in which runs are logged in this folder, and the first with seed 12 hangs."""
    (folder / "gate").touch()
    return os.environ | {"STUDY_LOG": str(folder)}


def started_seeds(folder):
    return [int(line.split()[0]) for line in (folder / "started").read_text().splitlines()]


def stuck_process(folder):
    return int(wait_for(lambda: list(folder.glob("stuck-*")))[0].name.removeprefix("stuck-"))


def wait_for(found, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def entworld(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
