"""The tiles that the shapes of Tiled's objects stand for."""

import pytest
from levels import drawing, warnings_of
from tiled_maps import cells, in_collisions, layer, objects, tmx

from entworld.content import load
from entworld.tools.embedding import room_at
from entworld.tools.testing import Scene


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


def test_a_room_is_named_by_a_floor_tile_of_its_shape():
    room = '<object name="den" type="room"><polygon points="0,0 30,0 30,10 0,10"/></object>'
    assert room_at(load(tmx(layer("+#.", "###"), objects(room))), (2, 0)) == "den"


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
