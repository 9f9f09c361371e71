import re
from dataclasses import replace

import pytest
from sieges import HALLS, Watched, siege

from entworld.components.battle.plan import Battle
from entworld.components.battle.siege import Battleground
from entworld.components.tilemap import TileMap
from entworld.content import load
from entworld.ecs import ContentError
from entworld.systems.reporting.event_text import summary
from entworld.tools.matches import play_matches
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.training import PRESETS, train

TEN_LINES = """\
map:
  file: fort.map
  areas: {camp: [[0, 0], [4, 4]], tower: [[25, 15], [29, 19]]}
battle:
  forces:
    blue: {base: camp, commander: rush, squads: [line_squad, storm_squad]}
    red: {base: tower, commander: hold, squads: [[rifleman]]}
"""


def graph_of(world):
    return world.resource(Battle).graph


def link(graph, one, other):
    zone = graph.zones[graph.names.index(one)]
    return next(way for way in graph.exits[zone["first_exit"] : zone["end_exit"]] if graph.names[way["to"]] == other)


def fire(graph, one, other):
    return graph.fire[graph.names.index(one), :, graph.names.index(other)].sum()


def test_rooms_are_zones_with_capacity_by_area_and_one_road_through_them():
    graph = graph_of(siege(HALLS))
    assert graph.names == ("west", "room_1", "east")
    assert graph.zones["capacity"].tolist() == [25 // 2, 35 // 2, 25 // 2]
    assert graph.roads == ((0, 1, 2),)


def test_a_link_is_as_long_as_the_walk_and_the_filing_and_as_wide_as_its_doors():
    wide = [row[:6] + "+" + row[7:] if 2 <= y <= 4 else row for y, row in enumerate(HALLS)]
    graph = graph_of(siege(wide))
    assert link(graph, "west", "room_1")[["distance", "throughput"]].tolist() == ((7 + 3 / 3) * 4, 3)
    assert link(graph, "room_1", "east")["throughput"] == 1
    assert link(graph_of(siege(HALLS, units={"metres_per_tile": 2})), "west", "room_1")["distance"] == (7 + 3) * 2


def test_furniture_gives_cover_and_takes_room():
    furnished = [row[:9] + "t.t" + row[12:] if y == 2 else row for y, row in enumerate(HALLS)]
    zones = graph_of(siege(furnished)).zones
    # Seven tiles lie beside the two tables, for 33 // 2 soldiers, and a table stops half of a shot.
    assert zones["capacity"][1] == 16
    assert zones["cover"].tolist() == pytest.approx([0, 0.5 * 7 / 16, 0], abs=1e-3)


def test_fire_lines_follow_sight():
    offset = list(HALLS)
    offset[3], offset[1] = HALLS[3][:14] + "#" + HALLS[3][15:], HALLS[1][:14] + "+" + HALLS[1][15:]
    offset[3], offset[5] = offset[3][:6] + "#" + offset[3][7:], HALLS[5][:6] + "+" + HALLS[5][7:]
    offset[3] = offset[3][:7] + "#####" + offset[3][12:]
    marksmen = {"blue": [["sniper"]], "units": {"metres_per_tile": 3}}
    assert fire(graph_of(siege(HALLS, **marksmen)), "west", "east") > 0
    assert fire(graph_of(siege(offset, **marksmen)), "west", "east") == 0


def test_stairs_link_floors_and_can_be_fought_over():
    lower, upper = (
        ["######", "#B...#", "#....#", "#...<#", "######"],
        ["######", "#R...#", "#....#", "#...>#", "######"],
    )
    graph = graph_of(siege(lower, upper))
    assert (graph.zones["floor"].tolist(), graph.roads) == ([0, 1], ((0, 1),))
    assert fire(graph, "west", "east") > 0


def test_a_closet_joins_its_neighbour_and_a_long_hall_is_cut_into_sectors():
    rows = [row[:7] + "." * 23 + row[7:] if 0 < y < 6 else row[:7] + "#" * 23 + row[7:] for y, row in enumerate(HALLS)]
    rows[6:] = [rows[6][:8] + "+" + rows[6][9:], "       #..#", "       ####"]
    world = siege(rows)
    assert graph_of(world).names == ("west", "room_1_1", "room_1_2", "room_1_3", "east")
    assert world.resource(Battleground).zone_of[world.resource(TileMap).tile_at(9, 7)] == 1


def test_what_is_derived_can_be_overridden():
    amendments = {
        "zones": {"room_1": {"capacity": 6, "cover": 0.9}},
        "links": [{"between": ["west", "room_1"], "throughput": 0.25}],
        "fire_lines": [{"between": ["west", "room_1"], "clear": 0}],
        "roads": {"through": ["west", "room_1", "east"], "sally": ["west", "room_1"]},
    }
    graph = graph_of(siege(HALLS, battle=amendments))
    assert graph.zones[1][["capacity", "cover"]].tolist() == pytest.approx((6, 0.9))
    assert link(graph, "west", "room_1")[["distance", "throughput"]].tolist() == (40, 0.25)
    assert (fire(graph, "west", "room_1"), graph.road_names) == (0, ("through", "sally"))


def test_a_base_can_be_a_position():
    graph = graph_of(siege(HALLS, set={"battle.forces.red.base": [9, 2]}))
    assert graph.names[graph.bases[1]] == "room_1"


def test_a_map_of_ones_own_becomes_a_siege_in_under_ten_lines(tmp_path):
    rows = ["".join("@" if x % 10 == 7 and y % 8 > 1 else "." for x in range(30)) for y in range(20)]
    (tmp_path / "fort.map").write_text("\n".join(["type octile", "height 20", "width 30", "map", *rows]), "utf-8")
    (tmp_path / "fort.yaml").write_text(TEN_LINES, "utf-8")
    result = summary(Watched(load(tmp_path / "fort.yaml")).finish().world)
    assert (result["winner"], result["ending"]) == ("blue", "base")


@pytest.mark.parametrize("shut", ["#", "t", "L"])
def test_bases_that_are_not_connected_are_named(shut):
    rows = [row[:13] + shut + row[14:] if y == 3 else row for y, row in enumerate(HALLS)]
    with pytest.raises(ContentError, match="the bases are not connected: no soldier can walk from west to east"):
        siege(rows)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"battle.forces.red.base": "eats"}, "'eats'"),
        ({"battle.forces.red.base": "west"}, "both sides have their base in zone west"),
        ({"battle.forces.red.base": [0, 0]}, "[0, 0, 0] cannot be a base"),
        ({"battle.zones": {"attic": {"cover": 1}}}, "zone 'attic'"),
        ({"battle.zones": {"room_1": {"capacity": 2}}}, "a squad of 5 fits through no road: room_1"),
        ({"battle.generate": {"zones": 9}}, "drop 'generate'"),
        ({"battle.tiles.terms": {"covr": 1}}, "'covr'"),
        ({"battle.tiles.cover": 2}, "at most 1"),
        ({"units": {"seconds_per_tick": 0.5}}, "a tick is one second"),
    ],
)
def test_faults_are_explained(setting, complaint):
    with pytest.raises(ContentError, match=re.escape(complaint)):
        siege(HALLS, blue=["line_squad"], set=setting)


def test_a_siege_is_trained_on_its_graph_and_played_on_either(tmp_path):
    (tmp_path / "fort.map").write_text(
        "\n".join(["type octile", "height 20", "width 30", "map", *["." * 30] * 20]), "utf-8"
    )
    (tmp_path / "fort.yaml").write_text(TEN_LINES, "utf-8")
    recipe, out = Recipe(tmp_path / "fort.yaml"), tmp_path / "fort.npz"
    brief = recipe.setting("battle.rules.time_limit", "40")
    train(brief, out, replace(PRESETS["default"], examples=4, rounds=0))
    on_tiles = play_matches(brief.setting("battle.forces.blue.commander", f"net:{out}"), 1)
    assert on_tiles.results["ending"].all()

    on_tiles, on_graph = (play_matches(recipe, 2, zone_graph=each) for each in (False, True))
    assert on_tiles.wins(0) == on_graph.wins(0) == 2
    assert (on_tiles.results != on_graph.results).any()
    assert (play_matches(recipe, 2, zone_graph=True, batch=1).results == on_graph.results).all()
    replay = load(tmp_path / "fort.yaml", seed=on_tiles.seeds[1])
    assert Watched(replay).finish().world.tick == on_tiles.results["seconds"][1]
