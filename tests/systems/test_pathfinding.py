import random

import numpy as np
import pytest
from buildings import building, open_ground
from stories import Story, ent, walker

from entworld.components import TileMap
from entworld.content import ContentError, load
from entworld.systems.navigation.navigator import navigator_of
from entworld.systems.pathfinding import find_path, route_of, search_path
from entworld.systems.pathfinding.single_paths import METHODS


def edit_at_random(story, rng, edits):
    """Make the same edits to the world and to the referee's plan."""
    tiles = [tile for tile, symbol in story.plan.tiles.items() if symbol != "t" and tile not in story.plan.links]
    for tile in rng.sample(tiles, edits):
        symbol = rng.choice("#.+~L")
        story.plan.tiles[tile] = "#" if symbol == "L" else symbol
        story.world.apply(set_tile={"at": tile, "to": {"tile": "door", "locked": True} if symbol == "L" else symbol})
    story.world.step()


@pytest.mark.parametrize("make", [building, open_ground])
@pytest.mark.parametrize("seed", range(6))
def test_paths_agree_with_the_referee_through_random_edits(make, seed):
    rng = random.Random(seed)
    floors, stairs = make(rng)
    story = Story(*floors, map={"stairs": stairs})
    world, plan = story.world, story.plan
    for _ in range(5):
        start = rng.choice(plan.open_tiles())
        distances = plan.distances(start)
        for goal in rng.sample(sorted(plan.tiles), 25):
            paths = {"default": find_path(world, start, goal), "exact": find_path(world, start, goal, exact=True)}
            paths |= {
                method: search_path(world, start, goal, method).path for method in ("hierarchy", "doors", "dijkstra")
            }
            assert {path is not None for path in paths.values()} == {goal in distances}
            if goal in distances:
                costs = {name: plan.check_path(path, start, goal) for name, path in paths.items()}
                assert costs["exact"] == costs["default"] == distances[goal]
        baseline = search_path(world, start, goal, "astar").path
        assert baseline is None if goal not in distances else plan.check_path(baseline, start, goal) == distances[goal]
        edit_at_random(story, rng, 12)


@pytest.mark.parametrize("seed", range(12))
def test_jumps_miss_no_shortest_path(seed):
    """Mud beside floor makes corners where there is no wall, and the long maps outrun the longest jump."""
    rng = random.Random(seed)
    width, height = [(14, 11), (300, 4), (4, 300)][seed % 3]
    obstacles = [0.002, 0.03, 0.12, 0.3][seed // 3]
    rows = ["".join(rng.choices(".#~", (1, obstacles, obstacles), k=width)) for _ in range(height)]
    story = Story(rows)
    for _ in range(4):
        start = rng.choice(story.plan.open_tiles())
        distances = story.plan.distances(start)
        for goal in rng.sample(sorted(story.plan.tiles), 120):
            path = find_path(story.world, start, goal, exact=True)
            assert (None if path is None else story.plan.check_path(path, start, goal)) == distances.get(goal)
        edit_at_random(story, rng, 6)


def test_no_path_starts_in_a_wall():
    world = Story("..#..").world
    assert find_path(world, (2, 0), (4, 0), exact=True) is None
    assert all(search_path(world, (2, 0), (2, 0), method).path is None for method in METHODS)


@pytest.mark.parametrize("make", [building, open_ground])
def test_a_repaired_planner_gives_the_paths_of_a_new_one(make):
    rng = random.Random(1)
    floors, stairs = make(rng)
    used, fresh = (Story(*floors, map={"stairs": stairs}) for _ in range(2))
    trips = [rng.sample(used.plan.open_tiles(), 2) for _ in range(30)]
    for _ in range(4):
        for trip in trips:
            find_path(used.world, *trip), search_path(used.world, *trip)
        edit_at_random(used, rng, 20)
    fresh.world.restore(used.world.snapshot())
    for trip in trips:
        assert np.array_equal(find_path(used.world, *trip), find_path(fresh.world, *trip))
        assert np.array_equal(search_path(used.world, *trip).path, search_path(fresh.world, *trip).path)


@pytest.mark.parametrize("seed", range(4))
def test_a_lone_ent_in_a_building_walks_a_shortest_route(seed):
    rng = random.Random(seed)
    floors, stairs = building(rng)
    plan = Story(*floors, map={"stairs": stairs}).plan
    start = max(rng.sample(plan.open_tiles(), 5), key=lambda tile: len(plan.distances(tile)))
    distances = plan.distances(start)
    goal = max(distances, key=distances.get)
    story = Story(*floors, map={"stairs": stairs}, entities={"a": ent(start, {"go_to": goal})}).finish()
    assert (story.world.tick, story.at("a")) == (distances[goal], list(goal))


HOUSE_ROUTES = {
    "top floor to garden": ((3, 2, "upper"), (38, 2, "ground")),
    "across the corridor": ((10, 2, "upper"), (8, 10, "upper")),
    "to the cellar that is in pieces": ((14, 7, "ground"), (24, 6, "cellar")),
    "by offset stairs": ((2, 12, "ground"), (3, 10, "upper")),
}


def test_the_table_of_the_thesis():
    house = load("house")
    expanded = dict.fromkeys(("dijkstra", "hierarchy", "doors"), 0)
    for start, goal in HOUSE_ROUTES.values():
        shortest = len(find_path(house, start, goal, exact=True))
        for method in expanded:
            search = search_path(house, start, goal, method)
            assert len(search.path) == shortest
            expanded[method] += search.expanded
    assert expanded["hierarchy"] <= expanded["dijkstra"] / 2
    assert expanded["hierarchy"] < expanded["doors"] < expanded["dijkstra"]


def test_the_floor_level_is_not_misled_by_the_nearer_stairs():
    start, goal = HOUSE_ROUTES["to the cellar that is in pieces"]
    path = search_path(load("house"), start, goal).path.tolist()
    assert [21, 3, 0] in path
    assert [9, 3, 0] not in path


def test_x_runs_right_and_y_down():
    story = Story(["S....", "###.G"], entities={"a": ent("S", {"go_to": [4, 1]})}).finish()
    assert (story.world.tick, story.at("a")) == (5, [4, 1, 0])
    assert find_path(story.world, (0, 0), (4, 1))[[0, -1]].tolist() == [[0, 0, 0], [4, 1, 0]]
    for goal in ((1, 4), (-1, 0)):
        with pytest.raises(ContentError, match="off the map"):
            find_path(story.world, (0, 0), goal)
        with pytest.raises(ContentError, match="off the map"):
            story.world.apply(order={"who": "a", "do": [{"go_to": goal}]})


def test_a_solid_goal():
    near = Story("S..t", entities={"a": ent("S", {"go_near": [3, 0]})}).finish()
    assert (near.at("a"), near.world.tick) == ([2, 0, 0], 2)
    onto = Story("S..t", entities={"a": ent("S", {"go_to": [3, 0]})}).step()
    assert (onto.ent("a")["status"], onto.ent("a")["reason"]) == ("running", "no_route")
    assert (onto.finish().ent("a")["status"], onto.world.tick) == ("failed", 50)
    here = Story("S..t", entities={"a": ent("S", {"go_to": "S"})}).finish()
    assert (here.ent("a")["status"], here.ent("a")["moves"], here.world.tick) == ("done", 0, 1)


TWO_DOORS = ["S.+.G", ".###.", "..+.."]


@pytest.mark.parametrize("kind", [ent, walker])
def test_a_door_that_shuts_on_the_way(kind):
    story = Story(TWO_DOORS, entities={"a": kind("S", {"go_to": "G"})}, timeline=[{"tick": 2, "lock": [2, 0]}]).finish()
    assert (story.ent("a")["moves"], story.world.tick) == (10, 10)
    assert [2, 2, 0] in story.track("a")


def test_it_waits_while_both_doors_are_locked():
    timeline = [{"tick": 2, "lock": [2, 0]}, {"tick": 2, "lock": [2, 2]}, {"tick": 20, "unlock": [2, 0]}]
    story = Story(TWO_DOORS, entities={"a": ent("S", {"go_to": "G"})}, timeline=timeline).step(19)
    assert story.ent("a")["reason"] == "no_route"
    assert (story.finish().ent("a")["status"], story.world.tick) == ("done", 22)


@pytest.mark.parametrize(("holds", "status", "ticks"), [(["key"], "done", 5), (["apple"], "failed", 50)])
def test_a_key_unlocks_a_door_in_one_tick_and_lasts(holds, status, ticks):
    doors = {"vault": {"at": [2, 0], "locked": True, "key": "key"}}
    story = Story("S.+.G", map={"doors": doors}, entities={"a": ent("S", {"go_to": "G"}, holds=holds)}).finish()
    assert (story.ent("a")["status"], story.world.tick, story.ent("a")["holds"]) == (status, ticks, holds)


def test_an_ent_can_walk_out_of_a_door_that_was_locked_on_it():
    story = Story("S+.G", entities={"a": ent("S", {"go_to": "G"})}, timeline=[{"tick": 2, "lock": [1, 0]}]).finish()
    assert story.world.tick == 3


def test_a_slow_tile_is_crossed_only_when_that_is_quicker():
    assert Story("S~G", entities={"a": ent("S", {"go_to": "G"})}).finish().world.tick == 4
    around = Story(["S~~G", "...."], entities={"a": ent("S", {"go_to": "G"})}).finish()
    assert (around.world.tick, around.ent("a")["moves"]) == (5, 5)


def test_stairs_take_one_step():
    story = Story("S.<", "..X", "G.>", entities={"a": ent("S", {"go_to": "G"})}).finish()
    assert story.track("a")[2:5] == [[2, 0, 0], [2, 0, 1], [2, 0, 2]]


def test_the_nearest_of_several_goals():
    names = {"areas": {"east": [[7, 0], [8, 0]]}, "rooms": {"west": [0, 0]}}
    story = Story("..+..S...", map=names, entities={"a": ent("S", {"go_to": {"nearest": ["west", "east"]}})}).finish()
    assert story.at("a") == [7, 0, 0]


def test_a_change_rebuilds_its_own_cluster_and_spares_other_routes():
    story = Story("S....+....G+....+.....", entities={"a": walker("S", {"go_to": "G"})}).step(2)
    navigator = navigator_of(story.world)
    built, opened = navigator.views.versions_built, navigator.guides_opened
    story.world.apply(spawn={"is": "table", "at": [20, 0]})
    story.step(2)
    assert (navigator.views.versions_built, navigator.guides_opened) == (built + 1, opened)


def test_asking_for_paths_changes_nothing():
    world, twin = load("house"), load("house")
    for _ in range(30):
        world.step(), twin.step()
        find_path(world, (3, 2, "upper"), (38, 2, "ground"))
        route_of(world, world.named("cook"))
    assert world.hash() == twin.hash()
    assert world.resource(TileMap).floors == ["cellar", "ground", "upper"]


def test_a_route_is_dropped_when_a_room_halfway_along_it_is_blocked():
    drawing = ["S..+...+...+..G", "+#############+", "..............."]
    timeline = [{"tick": 2, "spawn": {"is": "table", "at": [5, 0]}}]
    story = Story(drawing, entities={"a": walker("S", {"go_to": "G"})}, timeline=timeline).finish()
    assert story.world.tick == 1 + 1 + 18  # a step on, a step back, and the long way


def test_a_restore_brings_back_what_ents_believed_at_first():
    def run(order):
        world.restore(empty)
        for name in order:
            world.spawn(name, **({"at": "S", "do": [{"go_to": "G"}]} if name == "ent" else {"at": [5, 0]}))
        return world.snapshot()

    world = Story(["S..+...+..G", "+#########+", "..........."]).world
    empty = world.snapshot()
    unaware, _ = run(["ent", "table"]), run(["table", "ent"])
    world.step()
    assert route_of(world, world.named("ent-1"))[0].tolist() == [0, 1, 0]
    world.restore(unaware)
    world.step()
    assert route_of(world, world.named("ent-1"))[0].tolist() == [1, 0, 0]
