"""Stores what this release promises and one small file of each format: `python tests/compatibility/store_release.py`.

It writes the two folders of the version in `pyproject.toml` anew. Those of a release that is out must never change.
"""

import contextlib
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "support"))

from commands import entworld
from levels import BLUE, RED, png
from promises import OUTPUTS, contents_of, surface
from samples import FILES, write_samples
from store_running_saves import store_running_saves

from entworld.content import load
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
CROWD = """\
units: {seconds_per_tick: 0.25, metres_per_tile: 0.5}
map:
  file: floor.png
  metres_per_pixel: 0.25
  moves: 8
  classes: {"#f00": {tile: door, closed: true, closes_after: 3}, "#00f": {tile: floor, ground: water, cost: 2}}
  areas: {west: [[0, 0], [1, 3]], north: [[6, 0], [6, 0]], south: [[6, 3], [6, 3]]}
  links: [{from: [5, 3], to: [0, 3], ticks: 4}]
params: {smoke: 1}
layers: {smoke: {initial: "${smoke}", diffuse: 0.2, decay: 0.01}}
sliders: {smoke: [0, 2]}
charts: {east: [Position.x]}
entities:
  person:
    is: walker
    count: 4
    in: west
    Pace: {metres_per_second: 1.34, crowding: weidmann}
    do: [{go_to: {quickest: [north, south]}}, leave]
timeline: [{tick: 2, set_layer: {layer: smoke, at: [2, 2], add: 5}}]
"""
COLOURS = {".": (255, 255, 255), "#": (0, 0, 0), "r": RED, "b": BLUE}
FLOOR_PLAN = [[COLOURS[each] for each in row] for row in ("...#...", "...r...", ".b.#...", "...#...")]
LEARNING = "field.yaml --workers 1"
STORED = [
    "run town.yaml --trust --ticks 3 --save town.save",
    "run house --ticks 150 --save house.save",
    "run field.yaml --ticks 10 --save field.save",
    "run siege --blue rush --red hold --ticks 30 --save siege.save",
    f"solve {LEARNING} --examples 4 --out solutions.npz",
    f"solve {LEARNING} --examples 4 --out solutions.csv",
    f"train {LEARNING} --solutions solutions.npz --multiplier 1 --rounds 1 --out net.npz",
    "run crowd.yaml --ticks 4 --save crowd.save",
    "run art.tmx --ticks 1 --save art.save",
    "run town.ldtk --ticks 1 --save ldtk.save",
    "run colony --ticks 150 --save colony.save",
    "run heist --ticks 40 --save heist.save",
    "run warehouse --ticks 60 --save warehouse.save",
    f"train {LEARNING} --solutions solutions.npz --general --rounds 1 --out general.npz",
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
        write_samples(".")
        Path("floor.png").write_bytes(png(FLOOR_PLAN, scale=2))
        texts = {"town.yaml": TOWN, "hunger.py": HUNGER, "field.yaml": FIELD, "crowd.yaml": CROWD}
        for name, text in (texts | {"surface.txt": "".join(f"{line}\n" for line in sorted(surface()))}).items():
            Path(name).write_bytes(text.encode())
        for command in STORED:
            output_of(command)
        for name, command in OUTPUTS.items():
            Path(name).write_bytes(output_of(command).encode())
        saves = {path.name: contents_of(load(path, trust=True)) for path in sorted(Path().glob("*.save"))}
        Path("saves.txt").write_text(json.dumps(saves), "utf-8")
        shutil.rmtree(stored, ignore_errors=True)
        shutil.copytree(folder, stored, ignore=shutil.ignore_patterns("net*.png", "general*.png", "sweep.txt", "__*"))
    store_running_saves(here / f"{version}-running")
