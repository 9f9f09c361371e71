"""Tiled's encodings, layers, objects and tilesets."""

import base64
import gzip
import json
import struct
import sys
import zlib

import pytest
from drafts import errors_of, get, write
from levels import TILES, drawing, warnings_of
from samples import TMJ, TMX
from tiled_maps import cells, layer, objects, properties, tmx

from entworld.components import Mover
from entworld.content import load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.embedding import room_at, tiles
from entworld.tools.testing import Scene, picture

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FLIPPED = [1, 2 | 0x8000_0000, 1 | 0x4000_0000, 2 | 0x3000_0000, 1, 3 | 0xE000_0000]
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def test_both_formats_give_the_same_world():
    world = load(write("a.tmx", TMX))
    assert world.hash() == load(write("a.tmj", TMJ)).hash() == load(write("a.json", TMJ)).hash()
    assert picture(world).split("\n")[:2] == ["R#.", "..."]  # the middle is wall, though it is flipped
    assert Scene(world).run() == 1 + 4 + 1


@pytest.mark.parametrize("compression", PACKERS)
def test_packed_layers(compression):
    data = base64.b64encode(PACKERS[compression](struct.pack("<6I", *FLIPPED))).decode()
    element = f'<data encoding="base64" compression="{compression}">\n  {data}\n </data>'
    assert drawing(tmx(f'<layer width="3" height="2">{element}</layer>')) == [".#.", "#.+"]
    document = json.loads(TMJ)
    document["layers"] = [document["layers"][0] | {"encoding": "base64", "compression": compression, "data": data}]
    assert drawing(write("m.tmj", json.dumps(document))) == [".#.", "#.."]


def test_the_oldest_encoding_has_an_element_for_each_cell():
    data = "".join(f'<tile gid="{number}"/>' for number in FLIPPED[:5]) + "<tile/>"
    assert drawing(tmx(f'<layer width="3" height="2"><data>{data}</data></layer>')) == [".#.", "#.#"]


def test_an_infinite_map_is_shifted_with_its_objects():
    chunks = (f'<chunk x="{x}" y="{y}" width="2" height="2">{cells(rows)}</chunk>' for x, y, rows in CHUNKS)
    body = f'<layer><data encoding="csv">{"".join(chunks)}</data></layer>', objects('type="key" x="5" y="5"')
    path = tmx(*body, '<layer><data encoding="csv"/></layer>', size='infinite="1"')
    assert drawing(path) == [".##", "#k+", "k key-1 [1, 1, 0]"]
    assert "Tiled's cell -1, -1 is [0, 0] here" in warnings_about(load(path))[0].message


CHUNKS = [(-2, -2, ["  ", " ."]), (0, 0, [".+", "  "])]


def test_layers_paint_over_each_other():
    walls = layer("..+", "   ", more='name="Collision" visible="0"')
    assert drawing(tmx(layer("...", ".. "), walls, layer(".  ", "   ")))[:2] == ["##+", "..#"]
    assert drawing(tmx(walls)) == ["##+", "..."]
    assert drawing(tmx(layer(".  ", "   ", more='class="wall" offsetx="20" offsety="11"'))) == ["...", "..#"]


def test_the_scenario_says_what_classes_mean():
    path = tmx(layer(".w.", "+  "), objects('type="Spawner" x="1" y="1"', 'type="trigger" x="1" y="1"'))
    assert [each.message.partition(";")[0] for each in warnings_about(load(path))][:3] == [
        f"the class '{name}' means nothing here" for name in ("water", "Spawner", "trigger")
    ]
    classes = {"Water": {"cost": 5}, "spawner": "ent", "trigger": "ignore", 3: "wall", 0: "floor"}
    world = load({"map": {"file": path, "classes": classes}})
    assert picture(world).split("\n")[:2] == ["E..", "#.."]
    assert tiles(world).cost[0, 0, 1] == 5 and warnings_about(world) == []


def test_groups_are_floors():
    groups = f'<group name="cellar"><group>{layer("..<", "###")}</group></group>'
    groups += f'<group name="loft">{layer("c.>", "###")}{objects("""name="bed" x="15" y="5" """)}</group>'
    floor = '<properties><property name="floor" value="cellar"/></properties>'
    loose = f'<object name="anna" type="ent" x="1" y="1">{floor}</object>'
    path = tmx(groups, objects(loose))
    play = Scene(load({"map": {"file": path}, "entities": {"anna": {"do": [{"go_to": "bed"}]}}}))
    assert play.run() == 4
    assert (play.at("anna"), play.at("crate-1")) == ((1, 0, 1), (0, 0, 1))
    assert drawing(path, groups="layers", classes={"ent": "ignore"})[:2] == ["c.>", "###"]


def test_an_object_outside_the_groups_with_no_floor_is_on_the_lowest():
    groups = (f'<group name="{name}">{layer("..#", "###")}</group>' for name in ("Ground", "Above"))
    path = tmx(*groups, objects('name="anna" type="ent" x="1" y="1"'))
    assert Scene(load(path)).at("anna") == (0, 0, 0)
    assert "are put on the lowest" in warnings_of(path)[0] and "groups are read as floors" in warnings_of(path)[1]


def test_objects_are_entities_names_and_terrain():
    speed = '<properties><property name="Mover.speed" value="0.5"/><property name="xp" value="1"/></properties>'
    path = tmx(
        layer(*["....."] * 3),
        objects(
            f'<object name="anna" class="Ent" x="40" y="20" width="9" height="9">{speed}</object>',
            'gid="6" x="0" y="10" width="10" height="10"',  # a tile object stands on its lower left corner
            'gid="6" x="0" y="20" width="10" height="10" rotation="90"',
            'name="tool" type="key" x="11" y="1"',
            'name="tool" type="key" x="11" y="11"',
            'type="wall" x="19" y="-1" width="12" height="32"',
            'name="gate" type="door" x="20" y="10" width="10" height="10"',
            'name="yard" type="room" x="30" y="0" width="20" height="30"',
        ),
        size='width="5" height="3"',
    )
    world = load(path)
    assert picture(world).split("\n")[:3] == ["ct#..", ".t+..", "c.#.A"]
    assert (get(world, "anna", Mover).speed, room_at(world, (3, 0)), room_at(world, "gate")) == (0.5, "yard", None)
    assert {"tool-1", "tool-2", "crate-2"} < set(world.names())


def test_tilesets_and_templates_are_found_in_either_format():
    write("Art/set.tsj", json.dumps({"tiles": [{"id": 0, "class": "wall"}, {"id": 1, "type": "key"}]}))
    write(
        "Art/key.tx",
        '<template><tileset firstgid="7" source="set.tsj"/><object gid="8" width="10" height="10"/></template>',
    )
    team = {"name": "Mover.team", "type": "int", "value": 2}
    write("Art/guard.tj", json.dumps({"object": {"type": "ent", "name": "model", "properties": [team]}}))
    made = objects('template="art/key.tx" x="10" y="20"', 'template="Art/guard.tj" name="gus" x="25" y="5"')
    cells = '<layer width="3" height="2"><data encoding="csv">20,1,1,1,1,1</data></layer>'
    world = load(tmx('<tileset firstgid="20" source="art\\set.tsj"/>', f"<group>{cells}{made}</group>"))
    assert picture(world).split("\n")[:2] == ["#.G", ".k."]
    assert get(world, "gus", Mover).team == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            [layer("...", "..")],
            "3:1: cannot read the layer '' as Tiled writes it: it has 5 cells, but its size is 3 by 2",
        ),
        (
            [layer("...", "..."), objects('x="1" y="one"')],
            "4:14: cannot read this object as Tiled writes it: y: expected",
        ),
        (['<tileset firstgid="9" source="gone.tsx"/>'], "3:1: there is no such file as gone.tsx"),
        (["<layer>"], "4:3: not valid XML: mismatched tag"),
    ],
)
def test_faulty_maps(body, message):
    assert errors_of(tmx(*body))[0].startswith(f"m.tmx:{message}")


def test_hexagons_are_refused():
    assert "tiles must be square" in errors_of(tmx(layer("...", "..."), orientation="hexagonal"))[0]


def test_a_layer_that_makes_the_inside_wall_is_named():
    walls = layer("#####", "#   #", "#   #", "#####", more='name="Walls"')
    path = tmx(walls, layer("     ", " .   ", "     ", "     ", more='name="Roof"'), size='width="5" height="4"')
    assert warnings_of(path)[0].startswith("the layer 'Roof' has tiles that are not walls, so empty cells are taken")
    assert drawing(path, classes={0: "floor"})[1:3] == ["#...#"] * 2
    assert warnings_of(tmx(layer("#.#  ", "###  ", "     ", "     "), size='width="5" height="4"')) == []


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (objects('type="cratte" x="1" y="1"'), "the class 'cratte' means nothing here; did you mean crate?"),
        (objects('name="a" type="ent" x="31" y="1"'), "objects that lie outside the map are left out: a"),
        (objects('type="chest" x="21" y="1"'), "entities that are on a wall are left out: chest at [2, 0, 0]"),
        (objects('type="table"', 'name="a" type="ent"'), "entities whose tile is taken are left out: a"),
        (objects('type="room" width="20" height="20"'), "each room needs a name"),
        (objects('name="a" type="room" x="20" width="10" height="10"'), "no tile of this room is left"),
        (objects('name="a" type="place"', 'name="a" type="place"'), "a name stands only for the first object"),
        (objects('<object name="a" type="area" width="20" height="20"><ellipse/></object>'), "an area is an upright"),
        (objects('<object x="1"><text>Hello</text></object>'), "text objects are not drawn"),
        (f"<group>{layer('...', '...')}</group>", "groups are read as layers of one floor"),
        (layer("...", "...", more='name="Sky" parallaxx="0.5"'), "layers are drawn without parallax: Sky"),
        (properties('name="music" value="cave"'), "these properties are taken for the game's own, and left out: music"),
    ],
)
def test_what_is_left_out_never_stops_a_load_and_is_said_once(body, warning):
    (found,) = warnings_of(tmx(layer("..#", "..."), body))
    assert found.startswith(warning)


def test_an_entity_that_the_scenario_counts_on_is_not_left_out():
    path = tmx(layer("#..", "..."), objects('name="a" type="ent" x="1" y="1"'))
    assert errors_of({"map": {"file": path}, "entities": {"a": {"do": []}}})[0].endswith("a: [0, 0, 0] is a wall")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("plan.gif", TILES, "a PNG image"),
        ("set.tsx", "<tileset/>", "set.tsx is a Tiled tileset"),
        ("all.world", "{}", "all.world is a Tiled world"),
        ("old.map", "type octile-corner\nheight 2\nwidth 2\nmap\n22\n22\n..\n..\n", "HOG's octile-corner format"),
    ],
    ids=lambda each: str(each)[:9],
)
def test_a_format_that_is_not_read_is_named(name, contents, message):
    assert message in errors_of(write(name, contents))[0]
    assert message in errors_of({"map": {"file": name}})[0]


def test_the_stations_of_the_league_of_robot_runners_are_floor():
    assert drawing(write("w.map", "type octile\nheight 1\nwidth 4\nmap\nES@.\n")) == ["..#."]
