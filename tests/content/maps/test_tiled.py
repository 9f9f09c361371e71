import base64
import gzip
import json
import struct
import sys
import zlib

import pytest
from drafts import errors_of, get, write
from samples import TMJ, TMX

from entworld.components import Mover
from entworld.content import load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.embedding import room_at, tiles
from entworld.tools.testing import Scene, picture

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CLASSES = ("", "Wall", "door", "stairs_up", "stairs down", "crate", "water")
NUMBERS = {symbol: number for number, symbol in enumerate(" .#+<>cw")}
TILESET = "".join(f'<tile id="{number}" type="{name}"/>' for number, name in enumerate(CLASSES))
FLIPPED = [1, 2 | 0x8000_0000, 1 | 0x4000_0000, 2 | 0x3000_0000, 1, 3 | 0xE000_0000]
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def tmx(*body, size='width="3" height="2"', tileset=TILESET, orientation="orthogonal"):
    head = f'<map orientation="{orientation}" {size} tilewidth="10" tileheight="10">'
    return write("m.tmx", "\n".join([head, f'<tileset firstgid="1">{tileset}</tileset>', *body, "</map>"]))


def cells(rows):
    return ",".join(str(NUMBERS[symbol]) for row in rows for symbol in row)


def layer(*rows, more=""):
    return (
        f'<layer width="{len(rows[0])}" height="{len(rows)}" {more}><data encoding="csv">{cells(rows)}</data></layer>'
    )


def objects(*attributes):
    return (
        "<objectgroup>"
        + "".join(each if "<" in each else f"<object {each}/>" for each in attributes)
        + "</objectgroup>"
    )


def drawing(source, **keys):
    return picture(load({"map": {"file": source, **keys}})).split("\n")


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


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [
        ("wall", "bool", "true"),
        ("Collides", "bool", "true"),
        ("solid", "int", 1),
        ("walkable", "bool", "false"),
        ("tile", "string", "Wall"),
    ],
)
def test_walls_by_property(name, kind, value):
    tint = '<property name="tint" type="color" value=""/>'
    tileset = (
        f'<tile id="1"><properties>{tint}<property name="{name}" type="{kind}" value="{value}"/></properties></tile>'
    )
    assert drawing(tmx(layer(".#.", "..."), tileset=tileset)) == [".#.", "..."]


def test_properties_give_grounds_and_closing_doors():
    water = '<tile id="6"><properties><property name="ground" value="water"/></properties></tile>'
    closing = '<property name="closed" type="bool" value="true"/><property name="Closes After" type="int" value="3"/>'
    door = f'<tile id="2" type="door"><properties>{closing}</properties></tile>'
    from_tiled = load({"map": {"file": tmx(layer("w+.", "###"), tileset=water + door + '<tile id="1" type="wall"/>')}})
    legend = {"w": {"tile": "floor", "ground": "water"}, "d": {"tile": "door", "closed": True, "closes_after": 3}}
    assert from_tiled.hash() == load({"map": {"floors": {"ground": ["wd.", "###"]}, "legend": legend}}).hash()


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
            [layer("...", "..."), objects('type="cratte" x="1" y="1"')],
            "4:14: unknown class 'cratte'; did you mean crate?",
        ),
        ([layer("...", "..."), objects('name="a" type="ent" x="31" y="1"')], "4:14: a lies outside the map"),
        ([layer("#..", "..."), objects('name="a" type="ent" x="1" y="1"')], "4:14: a: [0, 0, 0] is a wall"),
        ([layer("...", "..."), objects('type="wall" width="25" height="25" rotation="30"')], "4:14: only an upright"),
        ([layer("...", "..."), f"<group>{layer('...', '...')}</group>"], "4:1: there are tile layers both inside and"),
        (['<tileset firstgid="9" source="gone.tsx"/>'], "3:1: there is no such file as gone.tsx"),
        (["<layer>"], "4:3: not valid XML: mismatched tag"),
    ],
)
def test_faulty_maps(body, message):
    assert errors_of(tmx(*body))[0].startswith(f"m.tmx:{message}")


def test_hexagons_are_refused():
    assert "tiles must be square" in errors_of(tmx(layer("...", "..."), orientation="hexagonal"))[0]


def test_without_the_library_the_error_says_what_to_install(monkeypatch):
    for name in [each for each in sys.modules if each.startswith(("entworld.content.maps.tiled.", "pytiled_parser"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pytiled_parser", None)
    assert "pip install 'entworld[tiled]'" in errors_of(write("a.tmx", TMX))[0]
