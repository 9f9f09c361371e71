"""Properties in Tiled: ours, and a game's own."""

import json

import pytest
from commands import entworld
from drafts import get, write
from levels import drawing, warnings_of
from samples import TMJ
from tiled_maps import in_collisions, layer, objects, properties, tmx

from entworld.components import Inventory, Look, Mover, Usable
from entworld.content import load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.embedding import tiles
from entworld.tools.testing import Scene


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


def test_only_check_speaks_of_what_the_game_keeps_for_itself():
    path = tmx(layer("..#", "..."), objects(*[f"""<object>{properties('name="xp" value="1"')}</object>"""] * 9))
    assert entworld("check", path).err.count("warning: these properties") == 1
    assert "warning" not in entworld("run", path).err
