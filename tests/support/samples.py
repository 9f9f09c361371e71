"""One small file of each format that is read as a scenario."""

import json
from pathlib import Path

from levels import TILES, entity, field, level, project, tile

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

ART = """\
<map orientation="orthogonal" width="3" height="2" tilewidth="10" tileheight="10" backgroundcolor="#202020">
 <tileset firstgid="1" tilewidth="10" tileheight="10" columns="4" margin="0" spacing="0" fillmode="preserve-aspect-fit">
  <tileoffset x="0" y="1"/>
  <image source="tiles.png" trans="ff00ff"/>
  <tile id="1"><objectgroup><object x="0" y="0" width="10" height="10"><ellipse/></object></objectgroup></tile>
 </tileset>
 <imagelayer name="Sky" repeatx="1" offsety="2"><image source="tiles.png"/></imagelayer>
 <layer name="Tiles" width="3" height="2" opacity="0.5" tintcolor="#ff8080">
  <data encoding="csv">1,2,3,4,536870913,1</data></layer>
 <objectgroup name="Things" offsetx="1">
  <object id="1" name="René" type="ent" gid="3" x="0" y="10" width="10" height="10" rotation="5">
   <properties>
    <property name="Mover" type="class"><properties><property name="speed" value="0.5"/></properties></property>
    <property name="holds" type="list"><item value="apple"/></property>
    <property name="Look" value="{image: tiles.png, frame: [10, 5], facings: [east, south], frames: {walk: [0, 1]}}"/>
    <property name="goal" type="object" value="2"/>
    <property name="do" value="[{fetch: {name: $goal}}]"/>
   </properties>
  </object>
  <object id="2" type="key" gid="4" x="10" y="20" width="8" height="9"/>
  <object id="3" type="wall" x="20" y="0"><polygon points="0,0 9,0 9,12 -2,9"/></object>
 </objectgroup>
</map>
"""
_RENE = entity(
    "Ent",
    0,
    0,
    field("name", "String", "René"),
    field("do", "String", "[{go_to: $to}]"),
    field("to", "Point", {"cx": 1, "cy": 1}),
)
_KEY = entity("Key", 10, 0, iid="k", defUid=7, __tile={"tilesetUid": 9, "x": 0, "y": 0, "w": 10, "h": 10})
_DOOR = entity("Door", 0, 0, field("key", "EntityRef", {"entityIid": "k"}))
LDTK = project(
    level("Café", ["..#", ".X."], _RENE, _KEY, decor=[tile(0, 10, 2, a=0.5)], auto=[tile(20, 0, 0, f=1)]),
    level("Loft", [".X"], _DOOR, at=(0, 10), depth=1),
)

FILES = {"town.yaml": YAML, "plan.yaml": PLAN, "town.map": MAP, "town.scen": SCEN, "town.tmx": TMX, "town.tmj": TMJ}
FILES |= {"art.tmx": ART, "town.ldtk": LDTK}


def write_samples(folder):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "tiles.png").write_bytes(TILES)
    for name, text in FILES.items():
        Path(folder, name).write_bytes(text.encode())
    return Path(folder)
