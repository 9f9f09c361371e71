import json

import pytest
from drafts import errors_in, errors_of, get, write
from levels import drawing, entity, field, ldtk, level, project, tile, warnings_of

from entworld.components import Look, Mover
from entworld.content import load, save
from entworld.tools.embedding import pose, tiles
from entworld.tools.testing import Scene


def named(name):
    return field("Name", "String", name)


def test_values_are_terrain_by_their_names_or_as_the_scenario_says():
    path = ldtk(level("Hall", ["#.+.", "~~#."]))
    assert drawing(path) == ["#.+.", "..#."]
    assert "the class 'water' means nothing here" in warnings_of(path)[0]
    for key in ("water", 5, "Terrain.5"):
        assert drawing(path, classes={key: "wall"}) == ["#.+.", "###."]
    assert drawing(path, classes={0: "wall"}) == ["##+#", "..##"]
    assert tiles(load({"map": {"file": path, "classes": {"water": {"cost": 4}}}})).cost[0, 1].tolist() == [4, 4, 1, 1]


def test_only_a_tagged_tile_of_a_tile_layer_changes_the_terrain():
    assert drawing(ldtk(level("Hall", ["#..."], decor=[tile(0, 0, 1), tile(10, 0, 1), tile(20, 0, 3)]))) == ["#.#."]


def test_levels_lie_at_their_places_with_wall_between_and_are_areas():
    anna = entity("Ent", 0, 0, named("anna"), field("do", "String", "[{go_to: South}]"))
    levels = level("West", ["..", ".#"], anna, at=(-20, 10)), level("East", [".", ".", "."], at=(0, 10))
    path = ldtk(*levels, level("South", [".."], at=(0, 40)))
    assert drawing(path)[:4] == ["A..#", ".#.#", "##.#", "##.."]
    assert Scene(load(path)).run() == 5
    assert any("the world's cell -2, 1 is [0, 0] here" in each for each in warnings_of(path))
    assert drawing(path, levels=["East", "South"]) == [".#", ".#", ".#", ".."]


@pytest.mark.parametrize(("layout", "rows"), [("LinearHorizontal", ["#..#"]), ("LinearVertical", ["#.", ".#"])])
def test_a_linear_world_goes_by_the_order_of_its_levels(layout, rows):
    assert drawing(ldtk(level("A", ["#."], at=(-1, -1)), level("B", [".#"], at=(-1, -1)), layout=layout)) == rows


def test_levels_off_the_grid_still_touch():
    path = ldtk(level("A", ["#."], at=(3, 0)), level("B", [".#"], at=(23, 4)))
    assert drawing(path) == ["#..#"]
    assert warnings_of(path) == ["levels whose edges are off the grid are moved onto it: A, B"]


def test_depths_are_floors_that_stairs_join():
    anna = entity("Ent", 0, 0, named("anna"), field("do", "String", "[{go_to: [2, 0, depth_-1]}]"))
    play = Scene(load(ldtk(level("Top", [".X#"], anna), level("Cellar", ["X."], at=(10, 0), depth=-1))))
    assert play.at("anna") == (0, 0, 1)
    assert (play.run(), play.at("anna")) == (3, (2, 0, 0))


def test_levels_in_separate_files_are_read_and_saved():
    whole = [level("A", ["#."]), level("B", [".#"], entity("Key", 0, 0), at=(20, 0))]
    expected = load(ldtk(*whole)).hash()
    files = [write(f"world/{each['identifier']}.ldtkl", json.dumps(each)) for each in whole]
    path = ldtk(
        *(each | {"layerInstances": None, "externalRelPath": file.as_posix()} for each, file in zip(whole, files))
    )
    save(load(path), "s.save")
    assert "one level of an LDtk project; give the .ldtk file" in errors_of(files[0])[0]
    files[1].unlink()
    assert load("s.save").hash() == expected
    assert "there is no such file as world/B.ldtkl" in errors_of(path)[0]


def test_one_of_several_worlds_is_read():
    worlds = [
        {"identifier": name, "worldLayout": "Free", "levels": [level("A", [row])]}
        for name, row in (("Day", "#."), ("Night", ".#"))
    ]
    path = ldtk(worlds=worlds, layout=None)
    assert (drawing(path), drawing(path, world="Night")) == (["#."], [".#"])
    assert warnings_of(path) == ["only the first world is read; the map's `world` picks another: Night"]
    assert "unknown world 'Nigt'; did you mean Night?" in errors_of({"map": {"file": path, "world": "Nigt"}})[0]


def test_grids_of_other_sizes_and_offsets_are_sampled_at_the_middles():
    hall = level("Hall", ["#..", "..."])
    assert drawing(ldtk(hall), grid=5)[:3] == ["##....", "##....", "......"]
    hall["layerInstances"][2] |= {"__pxTotalOffsetX": 16, "__pxTotalOffsetY": 4}
    assert drawing(ldtk(hall)) == ["..#", "..."]


def test_entities_stand_where_their_middles_are_whatever_the_pivot():
    things = entity("Key", 15, 20, pivot=(0.5, 1)), entity("Apple", 5, 5, pivot=(0.5, 0.5), size=(14, 14))
    assert drawing(ldtk(level("Hall", ["...", "..."], *things, entity("Door", 20, 0, size=(10, 20)))))[:2] == [
        "a.+",
        ".k+",
    ]


def test_fields_set_keys_and_stand_in_one_another():
    stops = field("stops", "Array<Point>", [{"cx": 2, "cy": 0}, {"cx": 2, "cy": 1}])
    fields = field("Mover_speed", "Float", 0.5), field("Look_colour", "Color", "#ff8800"), field("life", "Int", 3)
    holds = field("holds", "Array<LocalEnum.Item>", ["apple", None])
    anna = entity("Ent", 0, 0, named("anna"), *fields, holds, stops, field("do", "String", "[{patrol: $stops}]"))
    path = ldtk(level("Porch", ["#", "#"]), level("Hall", ["...", "..."], anna, at=(10, 0)))
    world = load(path)
    assert (get(world, "anna", Mover).speed, get(world, "anna", Look).colour) == (0.5, "#ff8800")
    assert pose(world, "anna").holds == ("apple-1",)
    world.step(5)
    assert pose(world, "anna").at == (3, 1, 0)
    assert warnings_of(path) == ["these properties are taken for the game's own, and left out: life"]


def test_a_reference_is_a_doors_key_and_an_enum_picks_a_meaning():
    lock = field("locked", "Bool", True), field("key", "EntityRef", {"entityIid": "far"})
    items = [
        entity("Item", x, 0, field("type", "LocalEnum.Item", "Gold"), iid=iid) for x, iid in ((0, "far"), (10, "near"))
    ]
    path = ldtk(level("Hall", ["....."], *items, entity("Ent", 20, 0, named("anna")), entity("Door", 30, 0, *lock)))

    def status_with(key):
        orders = {"anna": {"do": [{"fetch": {"name": key}}, {"go_to": [4, 0]}]}}
        play = Scene(load({"map": {"file": path, "classes": {"Item.Gold": "key"}}, "entities": orders}))
        play.run()
        return play.at("anna") == (4, 0, 0)

    assert status_with("key_1") and not status_with("key-1")


def test_a_project_is_known_as_json_too_and_named_where_it_does_not_belong():
    assert drawing(write("old.json", project(level("A", ["#."])))) == ["#."]
    assert load("old.json").hash() == load(ldtk(level("A", ["#."]))).hash()
    assert "world.ldtk is a map from LDtk; give it as the map's `file`" in errors_in("include: world.ldtk")[0]
    assert "`groups` only applies to a Tiled map" in errors_of({"map": {"file": "world.ldtk", "groups": "floors"}})[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"intGridCsv": [1]}, "it has 1 cells, but its size is 2 by 1"),
        ({"intGridCsv": [1, "x"]}, "intGridCsv: expected a number, found 'x'"),
        ({"intGridCsv": [1, -1]}, "a value of its grid is out of range"),
        ({"__gridSize": 0}, "its __gridSize is 0"),
        ({"__cWid": None}, "it has no '__cWid'"),
    ],
)
def test_a_fault_is_placed_by_level_and_layer(change, message):
    hall = level("Hall", ["#."])
    hall["layerInstances"][2] |= change
    assert errors_of(ldtk(hall)) == [f"world.ldtk (Hall, Terrain): cannot read this layer as LDtk writes it: {message}"]
