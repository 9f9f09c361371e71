"""Saves worlds in the middle of their work. What each save must lead to is in `test_running_saves.py`."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from entworld.content import load, save

SHUTTLE = """\
from entworld.components import Goal
from entworld.ecs import field
from entworld.systems.brain import Behaviour, behaviour


@behaviour
class Shuttle(Behaviour):
    ends: list[Goal]
    trips: int = field(default=0, internal=True)

    def start(self, me):
        if self.trips == 5:
            return me.done()
        return me.call({"go_to": self.ends[self.trips % 2]}, {"wait": 2}, then=self.count)

    def count(self, me):
        self.trips += 1
        me.emit("shuttled", trips=self.trips)
        return self.start(me)
"""
ROOMS = """
map:
  legend: {c: crate, a: apple, f: flute}
  floors:
    ground: |
      .....#.....#.....
      .....+c....+.....
      .....#.....#.....
      .....#.....#.....
  areas: {porch: [[15, 0], [16, 1]]}
"""
SCENARIOS = {
    "walk": (
        7,
        ROOMS + "entities: {anna: {is: ent, at: [0, 1], do: [{go_to: [16, 1]}, {go_to: [16, 3]}, {say: home}]}}",
    ),
    "use": (
        20,
        ROOMS
        + """
entities:
  bed: {is: bed, at: [4, 3]}
  anna: {is: ent, at: [0, 3], needs: {sleep: {level: 90, rate: 0}}, do: [{use: bed}, {go_to: [0, 0]}]}
""",
    ),
    "pursuit": (
        4,
        ROOMS
        + """
entities:
  mouse: {is: walker, at: [8, 0], Mover: {speed: 0.5}, do: [{go_to: [10, 3]}]}
  cat: {is: walker, at: [0, 0], do: [{pursue: mouse}, {go_to: [0, 0]}]}
""",
    ),
    "plugin": (
        9,
        ROOMS + "plugins: [shuttle.py]\nentities: {anna: {is: ent, at: [0, 0], do: [{shuttle: [[4, 0], [0, 0]]}]}}",
    ),
    "errands": (
        6,
        ROOMS
        + """
entities:
  box: {is: chest, at: [16, 3]}
  pear: {is: apple, at: [1, 0]}
  quince: {is: apple, at: [8, 3]}
  drum: {is: flute, at: [10, 0]}
  fife: {is: flute, at: [13, 3]}
  lute: {is: violin, at: [3, 3]}
  anna: {is: ent, at: [0, 0], do: [{deliver: {what: pear, into: box}}, {say: stowed}]}
  ben: {is: ent, at: [0, 1], do: [{deliver: {what: drum, to: porch}}]}
  cleo: {is: ent, at: [16, 0], wants: [lute], knows: [], do: [{fetch: quince}, {go_to: [0, 2]}]}
  dan:
    is: ent
    at: [12, 0]
    holds: [apple]
    needs: {hunger: {level: 55, rate: 1}}
    behaviours: {meal: {when: {need: {hunger: 60}}, repeat: false, do: [{use: apple}]}}
    do: [{go_to: [7, 2]}, {pick_up: fife}]
""",
    ),
    "work": (
        12,
        ROOMS
        + """
jobs: {build: {for_each: {Blueprint: {}}, do: [{build: $it}]}}
entities:
  pear: {is: apple, at: [1, 0]}
  site: {at: [3, 3], Blueprint: {becomes: "#", needs: [apple], ticks: 20}}
  anna: {is: ent, at: [0, 0], do: [{work: [build]}]}
""",
    ),
    "fight": (
        4,
        ROOMS
        + """
factions: {watch: {hostile: [guild]}, guild: {}}
entities:
  thief: {is: ent, at: [2, 0], faction: guild, holds: [key], Health: {points: 100}}
  anna:
    is: ent
    at: [0, 0]
    faction: watch
    Sight: {radius: 6, cone: 90}
    Armed: {weapons: {sword: {damage: 10, best: [0, 1], reach: 1.9, melee: true}}}
    do: [{attack: {hostile: true}}]
""",
    ),
    "battle": (
        3,
        """
battle:
  zones: {west: {at: [0, 0]}, wood: {at: [20, 0]}, east: {at: [40, 0]}}
  roads: {high: [west, wood, east]}
  forces:
    blue: {base: west, squads: [storm_squad, storm_squad, line_squad], commander: rush}
    red: {base: east, squads: [[rifleman]], commander: hold}
""",
    ),
    "siege": (
        8,
        """
map:
  floors:
    ground: |
      ......#......#......
      ......#......#......
      ......+......+......
      ......#......#......
      ......#......#......
  rooms: {west: [0, 0], east: [19, 0]}
battle:
  forces:
    blue: {base: west, squads: [storm_squad, storm_squad], commander: rush}
    red: {base: east, squads: [[rifleman]], commander: hold}
""",
    ),
}


def store_running_saves(stored):
    shutil.rmtree(stored, ignore_errors=True)
    stored.mkdir()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("shuttle.py").write_text(SHUTTLE, "utf-8")
        for name, (tick, text) in SCENARIOS.items():
            Path(f"{name}.yaml").write_text(text, "utf-8")
            world = load(f"{name}.yaml", trust=True)
            world.step(tick)
            assert not world.finished
            save(world, f"{name}.save")
            shutil.copy(f"{name}.save", stored)
