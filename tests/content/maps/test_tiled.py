import base64
import gzip
import json
import struct
import sys
import zlib

import pytest
from commands import entworld
from drafts import errors_of, get, write
from levels import TILES, drawing, warnings_of
from samples import TMJ, TMX

from entworld.components import Inventory, Look, Mover, Usable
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


def properties(*given):
    return f"<properties>{''.join(each if '<' in each else f'<property {each}/>' for each in given)}</properties>"


def in_collisions(*shapes):
    group = objects(*shapes).replace("<objectgroup>", '<objectgroup name="Collisions">')
    return tmx(layer(*["....."] * 4), group, size='width="5" height="4"')


@pytest.mark.parametrize(
    "own",
    [
        'name="key" value="boss_room"',
        'name="locked" type="bool" value="true"',
        'name="cost" value="a lot"',
        'name="cost" type="int" value="5000"',
        'name="tile" type="int" value="17"',
        'name="ground" type="bool" value="true"',
        'name="collision" value="top"',
        'name="door" value="north"',
        'name="floor" value="stone"',
        'name="count" type="int" value="many"',
    ],
)
def test_a_games_own_property_leaves_a_wall_a_wall(own):
    path = in_collisions(f'<object x="10" y="0" width="20" height="10">{properties(own)}</object>')
    assert drawing(path)[:2] == [".##..", "....."]


@pytest.mark.parametrize(
    "own", ["holds=excalibur", "do={{", "Mover=fast", "at=night", "needs=love", "Look.image.x=1", "Pursuer.a=b"]
)
def test_a_games_own_property_leaves_an_entity_as_its_class_has_it(own):
    given = properties('name="{}" value="{}"'.format(*own.split("=")))
    plain = load(tmx(layer("..#", "..."), objects('name="a" type="ent" x="1" y="1"'))).hash()
    path = tmx(layer("..#", "..."), objects(f'<object name="a" type="ent" x="1" y="1">{given}</object>'))
    assert load(path).hash() == plain
    (warning,) = warnings_of(path)
    assert own.replace(".", "=").split("=")[0] in warning and "left out" in warning


def test_a_doors_key_that_is_the_games_own_leaves_it_locked():
    lock = properties('name="locked" value="true"', 'name="key" value="boss key"')
    path = tmx(layer(".#.", "###"), objects(f'<object type="door" x="10" y="0" width="10" height="10">{lock}</object>'))
    assert tiles(load(path)).locked[0, 0, 1]
    assert warnings_of(path) == ["doors' keys that are no entity or prototype are left out: boss key"]


@pytest.mark.parametrize(
    ("shape", "rows"),
    [
        ('x="0" y="0"><polygon points="0,0 42,0 0,42"/>', "####. ###.. ##... #...."),
        ('x="10" y="0"><polygon points="0,0 30,0 30,30 20,30 20,10 10,10 10,30 0,30"/>', ".###. .#.#. .#.#. ....."),
        ('x="0" y="0" width="40" height="40"><ellipse/>', ".##.. ####. ####. .##.."),
        ('x="0" y="0" width="50" height="40"><capsule/>', ".###. ##### ##### .###."),
        ('x="2" y="-2" width="50" height="6" rotation="45">', "#.... .#... ..#.. ...#."),
        ('x="50" y="40"><polygon points="20,20 -20,20 -20,-20 20,-20"/>', "..... ..... ...## ...##"),
    ],
)
def test_any_shape_is_wall_where_it_covers_a_tiles_middle(shape, rows):
    assert drawing(in_collisions(f"<object {shape}</object>")) == rows.split()


@pytest.mark.parametrize(
    "shape",
    [
        'x="10" y="10"><polyline points="0,0 10,0"/>',
        'x="10" y="10"><polyline points="0,0 30,0 30,20"/>',
        'x="10" y="9" width="30" height="2">',
        'x="10" y="10"><polygon points="0,0 30,0 30,3"/>',
    ],
)
def test_a_thin_wall_costs_no_tile_and_is_told_once(shape):
    path = in_collisions(*[f"<object {shape}</object>"] * 3, 'x="41" y="31"')
    assert drawing(path) == [".....", ".....", ".....", "....#"]
    (warning,) = warnings_of(path)
    assert warning.startswith("thin walls are not kept") and warning.endswith("(here and 2 more)")


def test_tiles_own_collision_shapes_are_walls_on_request():
    shapes = [
        'width="10" height="20"',
        'y="10" width="10" height="10"',
        'width="10" height="10"',
        'y="18" width="10" height="2"',
    ]
    tall = "".join(f'<tile id="{n}">{objects(shape)}</tile>' for n, shape in enumerate(shapes))
    data = f"1,1,1,1,1,1,20,21,22,23,{21 | 0x4000_0000},1"
    body = f'<layer width="6" height="2"><data encoding="csv">{data}</data></layer>', objects('gid="21" x="50" y="20"')
    path = tmx(
        f'<tileset firstgid="20" tilewidth="10" tileheight="20">{tall}</tileset>', *body, size='width="6" height="2"'
    )
    assert drawing(path) == ["......"] * 2
    assert sum("tile_collisions: true" in each for each in warnings_of(path)) == 1
    assert drawing(path, tile_collisions=True) == ["#.#.#.", "##...#"]
    assert not any("tile_collisions" in each for each in warnings_of(path, tile_collisions=False))


@pytest.mark.parametrize(("alignment", "x", "y"), [("unspecified", 64, 64), ("center", 48, 48), ("bottomleft", 48, 80)])
def test_an_isometric_tile_object_stands_on_the_diamond_above_its_anchor(alignment, x, y):
    path = tmx(
        layer(*["..."] * 3), objects(f'gid="6" x="{x}" y="{y}" width="64" height="32"', 'type="key" x="64" y="0"')
    )
    text = (
        path.read_text()
        .replace("orthogonal", "isometric")
        .replace('"2" tilewidth="10" tileheight="10"', '"3" tilewidth="64" tileheight="32"')
    )
    path.write_text(text.replace('firstgid="1"', f'firstgid="1" objectalignment="{alignment}"'))
    assert drawing(path)[:3] == ["..k", ".c.", "..."]


SPEED = properties('name="speed" type="float" value="0.25"')
TYPED_XML = objects(
    '<object id="1" name="anna" type="ent" x="1" y="1">{}</object>'.format(
        properties(
            f'<property name="gait" type="class" propertytype="Mover">{SPEED}</property>',
            '<property name="holds" type="list"><item value="apple"/><item type="string" value="flute"/></property>',
            'name="Look.colour" type="color" value="#ff123456"',
            'name="Usable.verb" value="hugs: a lot # really"',
            'name="tool" type="object" value="2"',
            '<property name="do">- fetch: {name: $tool}\n- go_to: [2, 1]</property>',
        )
    ),
    'id="2" type="key" x="11" y="1"',
    'id="3" type="key" x="1" y="11"',
    '<object id="4" type="door" x="20" y="0" width="10" height="10">{}</object>'.format(
        properties('name="locked" type="bool" value="true"', 'name="key" type="object" value="2"')
    ),
)


def typed_json():
    def listed(*entries):
        return [dict(zip(("name", "type", "value", "propertytype"), each)) for each in entries]

    own = listed(
        ("gait", "class", {"speed": 0.25}, "Mover"),
        ("holds", "list", [{"type": "string", "value": "apple"}, {"type": "string", "value": "flute"}]),
        ("Look.colour", "color", "#ff123456"),
        ("Usable.verb", "string", "hugs: a lot # really"),
        ("tool", "object", 2),
        ("do", "string", "- fetch: {name: $tool}\n- go_to: [2, 1]"),
    )
    lock = listed(("locked", "bool", True), ("key", "object", 2))
    things = [
        {"id": 1, "name": "anna", "type": "ent", "x": 1, "y": 1, "properties": own},
        {"id": 2, "type": "key", "x": 11, "y": 1},
        {"id": 3, "type": "key", "x": 1, "y": 11},
        {"id": 4, "type": "door", "x": 20, "y": 0, "width": 10, "height": 10, "properties": lock},
    ]
    layers = [
        {"type": "tilelayer", "width": 3, "height": 2, "data": [1, 1, 1, 1, 2, 1]},
        {"type": "objectgroup", "objects": things},
    ]
    return write("m.tmj", json.dumps(json.loads(TMJ) | {"tilewidth": 10, "tileheight": 10, "layers": layers}))


@pytest.mark.parametrize("make", [lambda: tmx(layer("...", ".#."), TYPED_XML), typed_json], ids=["xml", "json"])
def test_class_list_object_and_colour_properties(make):
    play = Scene(world := load(make()))
    assert warnings_about(world) == []
    assert (get(world, "anna", Mover).speed, get(world, "anna", Look).colour) == (0.25, "#123456")
    assert get(world, "anna", Usable).verb == "hugs: a lot # really"
    play.run()
    assert play.at("anna") == (2, 1, 0)
    assert [world.name_of(each) for each in get(world, "anna", Inventory).items] == ["apple-1", "flute-1", "key_1"]


def test_the_scenario_has_the_last_word_on_an_objects_properties():
    given = properties(
        'name="Mover.speed" value="0.5"', 'name="Mover.team" value="2"', 'name="Mover.patience" value="7"'
    )
    path = tmx(layer("...", "..#"), objects(f'<object name="anna" type="hero" x="1" y="1">{given}</object>'))
    classes = {"hero": {"is": "ent", "Mover": {"speed": 0.1, "patience": 1, "yields": False}}}
    world = load({"map": {"file": path, "classes": classes}, "entities": {"anna": {"Mover": {"team": 3}}}})
    mover = get(world, "anna", Mover)
    assert (mover.speed, mover.patience, mover.yields, mover.team) == (0.5, 7, False, 3)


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


def test_only_check_speaks_of_what_the_game_keeps_for_itself():
    path = tmx(layer("..#", "..."), objects(*[f"""<object>{properties('name="xp" value="1"')}</object>"""] * 9))
    assert entworld("check", path).err.count("warning: these properties") == 1
    assert "warning" not in entworld("run", path).err


def test_an_entity_that_the_scenario_counts_on_is_not_left_out():
    path = tmx(layer("#..", "..."), objects('name="a" type="ent" x="1" y="1"'))
    assert errors_of({"map": {"file": path}, "entities": {"a": {"do": []}}})[0].endswith("a: [0, 0, 0] is a wall")


def test_a_room_is_named_by_a_floor_tile_of_its_shape():
    room = '<object name="den" type="room"><polygon points="0,0 30,0 30,10 0,10"/></object>'
    assert room_at(load(tmx(layer("+#.", "###"), objects(room))), (2, 0)) == "den"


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


def test_a_reference_to_a_polyline_is_a_route():
    line = '<object id="1" name="beat" x="5" y="5"><polyline points="0,0 20,0 20,10"/></object>'
    keys = '<property name="route" type="object" value="1"/><property name="do" value="[{patrol: $route}]"/>'
    guard = f'<object id="2" name="gus" type="ent" x="5" y="5"><properties>{keys}</properties><point/></object>'
    floor = f'<layer width="4" height="2"><data encoding="csv">{cells(["...#", "...#"])}</data></layer>'
    path = tmx(floor, f"<objectgroup>{line}{guard}</objectgroup>", size='width="4" height="2"')
    play = Scene(load(path))
    assert warnings_of(path) == []
    for stop in [(1, 0, 0), (2, 0, 0), (2, 1, 0)]:
        play.step()
        assert play.at("gus") == stop
    (warning,) = warnings_of(tmx(floor, f"<objectgroup>{line}</objectgroup>", size='width="4" height="2"'))
    assert "polyline names nothing" in warning
