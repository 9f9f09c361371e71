"""Stores what this release promises and one small file of each format: `python tests/compatibility/store_release.py`.

Run it once for each release. The folder of one that is out must never change.
"""

import contextlib
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "support"))

from commands import entworld
from promises import OUTPUTS, surface
from samples import FILES

from entworld.content.saves import saving

HUNGER = """\
from entworld.ecs import Phase, component, system


@component
class Hunger:
    level: float = 0.0


@system(Phase.SENSE)
def get_hungry(world):
    for _, hunger in world.query(Hunger):
        hunger.level += 1
"""
FIELD = """\
battle:
  zones: {west: {at: [0, 0]}, wood: {at: [40, 20], cover: 0.5}, ford: {at: [40, -20]}, east: {at: [80, 0]}}
  roads: {high: [west, wood, east], low: [west, ford, east]}
  rules: {time_limit: 60}
  forces:
    blue: {base: west, squads: [line_squad, storm_squad], commander: rush}
    red: {base: east, squads: [line_squad], reinforcements: {every: 20, sequence: [line_squad]}, commander: hold}
"""
TOWN = FILES["town.yaml"].replace("at: stove,", "at: stove, Hunger: {},") + "plugins: [hunger.py]\n"
LEARNING = "field.yaml --workers 1"
STORED = [
    "run town.yaml --trust --ticks 3 --save town.save",
    "run house --ticks 150 --save house.save",
    "run field.yaml --ticks 10 --save field.save",
    "run siege --blue rush --red hold --ticks 30 --save siege.save",
    f"solve {LEARNING} --examples 4 --out solutions.npz",
    f"solve {LEARNING} --examples 4 --out solutions.csv",
    f"train {LEARNING} --solutions solutions.npz --multiplier 1 --rounds 1 --out net.npz",
]


def output_of(command):
    result = entworld(*command.split())
    assert result.status == 0, result.err
    return result.out


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    version = tomllib.loads((here.parent.parent / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    stored, saving.release = here / version, lambda: version  # that of the checkout, whatever is installed
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        texts = FILES | {"town.yaml": TOWN, "hunger.py": HUNGER, "field.yaml": FIELD}
        for name, text in (texts | {"surface.txt": "".join(f"{line}\n" for line in sorted(surface()))}).items():
            Path(name).write_bytes(text.encode())
        for command in STORED:
            output_of(command)
        for name, command in OUTPUTS.items():
            Path(name).write_bytes(output_of(command).encode())
        shutil.rmtree(stored, ignore_errors=True)
        shutil.copytree(folder, stored, ignore=shutil.ignore_patterns("*.png", "sweep.txt", "__pycache__"))
