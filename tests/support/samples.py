"""One small file of each format that is read as a scenario."""

import json
from pathlib import Path

YAML = """\
seed: 3
params: {guests: 2}
map:
  legend: {c: crate, é: {tile: floor, cost: 3}}
  floors:
    ground: |
      #######
      #..+é<#
      #c.#..#
    upper: |
      #######
      #....>#
  rooms: {café: [1, 1, 0]}
  areas: {porch: [[1, 1, 1], [3, 1, upper]]}
  places: {stove: [2, 2, 0]}
  doors: {gate: {at: [3, 1, 0], locked: true, key: key}}
  stairs: [[[4, 2, 0], [1, 1, 1]]]
prototypes:
  guard: &guard
    is: ent
    holds: [key]
    Mover: {speed: 0.5}
    needs: {hunger: {rate: {uniform: [0.1, 0.3]}}}
    behaviours:
      meal: {when: {need: {hunger: 60}}, priority: [5, {need: hunger}], do: [{use: apple}]}
  twin: {<<: *guard, Look: {colour: "#f00"}}
patch:
  guard: {append: {holds: [apple]}, remove: [Foresight], replace: {Mover: {team: 1}}}
entities:
  René: {is: guard, at: stove, do: [{go_to: porch}, {wait: 2}, {go_to: café}]}
  guest: {is: walker, count: "${guests}", in: [porch]}
timeline:
  - {tick: 2, set_tile: {at: [5, 2, 0], to: "#"}}
  - {tick: 3, spawn: {is: apple, at: [2, 1, 0]}}
  - {tick: 4, order: {who: René, do: [{pursue: guest-1}]}}
"""
PLAN = """\
map:
  plan:
    rooms: {hall: [3, 2], den: ["..", ".."], attic: [2, 1]}
    doors: [{between: [[hall, 2, 0], [den, 0, 0]], side: east, name: gate, locked: false}]
    stairs: [[[hall, 0, 0], [attic, 1, 0]]]
    places: {bed: [den, 1, 1]}
entities:
  anna: {is: ent, at: bed, do: [{go_to: attic}]}
"""
MAP = "type octile\nheight 3\nwidth 5\nmap\n.G@..\n.TOS.\n...W.\n"
SCEN = "version 1\n0\tmaps/dao/town.map\t5\t3\t0\t0\t2\t2\t3.4\n0\tmaps/dao/town.map\t5\t3\t4\t0\t3\t1\t1.41\n"
TMX = """\
<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16" infinite="0">
 <tileset firstgid="1" name="town" tilewidth="16" tileheight="16" tilecount="3" columns="3">
  <tile id="1" type="wall"/>
  <tile id="2"><properties><property name="cost" type="int" value="4"/></properties></tile>
 </tileset>
 <group id="4" name="ground">
  <layer id="1" name="Tiles" width="3" height="2">
   <data encoding="csv">
1,2147483650,1,
1,3,1
</data>
  </layer>
  <layer id="2" name="Decor" width="3" height="2">
   <data encoding="base64" compression="zlib">eJxjYMAOAAAYAAE=</data>
  </layer>
  <objectgroup id="3" name="Objects">
   <object id="1" name="René" type="ent" x="8" y="8">
    <properties><property name="do" value="[{go_to: café}]"/></properties>
    <point/>
   </object>
   <object id="2" name="café" type="area" x="32" y="0" width="16" height="32"/>
  </objectgroup>
 </group>
</map>
"""
_TILES = [{"id": 1, "type": "wall"}, {"id": 2, "properties": [{"name": "cost", "type": "int", "value": 4}]}]
_DO = {"name": "do", "type": "string", "value": "[{go_to: café}]"}
_OBJECTS = [
    {"id": 1, "name": "René", "type": "ent", "x": 8, "y": 8, "point": True, "properties": [_DO]},
    {"id": 2, "name": "café", "type": "area", "x": 32, "y": 0, "width": 16, "height": 32},
]
_LAYERS = [
    {"type": "tilelayer", "name": "Tiles", "width": 3, "height": 2, "data": [1, 2147483650, 1, 1, 3, 1]},
    {"type": "objectgroup", "name": "Objects", "objects": _OBJECTS},
]
_SIZES = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
TMJ = json.dumps(
    _SIZES | {"tilesets": [{"firstgid": 1, "tiles": _TILES}], "layers": _LAYERS}, indent=1, ensure_ascii=False
)

FILES = {"town.yaml": YAML, "plan.yaml": PLAN, "town.map": MAP, "town.scen": SCEN, "town.tmx": TMX, "town.tmj": TMJ}


def write_samples(folder):
    Path(folder).mkdir(exist_ok=True)
    for name, text in FILES.items():
        Path(folder, name).write_bytes(text.encode())
    return Path(folder)
