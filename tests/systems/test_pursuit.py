import random

import numpy as np
import pytest
from stories import Story, ent, walker
from trials import chase_time

from entworld.components import Pursuer, TileMap
from entworld.components.abilities import Pursuit
from entworld.content import load
from entworld.systems.pursuit.aiming import Chase, likely_door, meeting_point, predicted_line


def caught_at(world, limit=100):
    return next((event.tick for event in world.step(limit) if event.kind == "caught"), None)


@pytest.mark.parametrize("seed", range(60))
def test_a_straight_runner_is_caught_within_two_ticks_of_the_earliest(seed):
    rng, side = random.Random(seed), (12, 25, 40)[seed % 3]
    start, here = rng.sample([(x, y) for x in range(side) for y in range(side)], 2)
    dx, dy = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
    line = [(start[0] + dx * step, start[1] + dy * step) for step in range(side)]
    line = [(x, y) for x, y in line if 0 <= x < side and 0 <= y < side]
    runner = walker(start, *({"go_to": each} for each in (*line[8::8], line[-1])))  # near goals make no detour
    story = Story(["." * side] * side, entities={"runner": runner, "p": ent(here, {"pursue": "runner"})}, seed=seed)

    def gap(tick):
        x, y = line[min(tick, len(line) - 1)]
        return abs(x - here[0]) + abs(y - here[1])

    earliest = next(tick for tick in range(1, 200) if gap(tick) - 1 <= tick)
    assert earliest <= story.finish().happened("caught")[0].tick == story.ent("p")["ended_at"] <= earliest + 2


def test_leading_catches_sooner_than_chasing():
    leading, chasing = (np.mean([chase_time(seed, leads=leads) for seed in range(40)]) for leads in (True, False))
    assert leading < chasing


@pytest.mark.parametrize(("scene", "rule"), [("interception", "intercept"), ("cut_off", "cut_off")])
@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_the_scenes(scene, rule, moves):
    world, rules = load(scene, set=[moves]), set()
    while not any(event.kind == "caught" for event in world.step()):
        rules.add(world.get(world.named("pursuer"), Pursuit).rule)
    assert rule in rules
    assert world.tick + 5 < caught_at(load(scene, set=[moves, "entities.pursuer.Pursuer=false"]))


@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_across_floors_and_out_of_sight(moves):
    world = load("two_floors", set=[moves])
    assert caught_at(world) is not None
    assert world.finished


def test_it_goes_to_where_it_believes_and_then_searches():
    entities = {"p": ent("P", {"wait": 2}, {"pursue": "q"}), "q": ent("Q")}
    story = Story("Q..+..P..+..R", entities=entities, timeline=[{"tick": 2, "place": {"who": "q", "at": "R"}}]).finish()
    columns = [x for x, _, _ in story.track("p")]
    assert (columns[3], columns[-1], story.ent("p")["status"]) == (5, 11, "done")


@pytest.mark.parametrize("kind", [ent, walker])
def test_a_target_that_is_gone_is_not_found(kind):
    entities = {"p": kind("P", {"pursue": "q"}), "q": ent("Q")}
    story = Story("P....+....Q", entities=entities, timeline=[{"tick": 2, "remove": "q"}]).finish()
    assert story.ent("p")["reason"] == "not_found"


def test_the_nearest_of_a_prototype():
    entities = {
        "p": ent("P", {"pursue": {"is": "thief"}}),
        "far": {"is": "thief", "at": "F"},
        "near": {"is": "thief", "at": "N"},
    }
    story = Story("F......P...N", prototypes={"thief": {"is": "ent"}}, entities=entities).finish()
    assert [event.what for event in story.happened("caught")] == ["near"]


def test_habits_sharpen_the_guess():
    """The runner's door is far from where its heading meets the wall, so only its habit can give it away."""

    def rules(learns):
        drawing = [
            "R.........#....",
            *["..........#...."] * 4,
            "..........+....",
            *["..........#...."] * 3,
            "......P...+...G",
        ]
        runner = walker("R", {"wait": 2}, {"go_to": [9, 0]}, {"go_to": "G"})
        story = Story(drawing, entities={"r": runner, "p": ent("P", {"wait": 3}, {"pursue": "r"})})
        world, seen = story.world, set()
        door = world.resource(TileMap).tile_at(10, 5)
        world.get(world.named("p"), Pursuer).habits[world.named("r")] = {door: 30} if learns else {}
        for _ in range(8):
            if pursuit := story.step().world.try_get(world.named("p"), Pursuit):
                seen.add((pursuit.rule, pursuit.aim == door))
        return seen

    assert ("cut_off", True) in rules(learns=True)
    assert ("cut_off", True) not in rules(learns=False)


def test_a_pursuer_counts_the_doors_that_it_sees_taken():
    story = Story("P...R.+.....G", entities={"r": walker("R", {"go_to": "G"}), "p": ent("P", {"pursue": "r"})}).finish()
    world = story.world
    assert world.get(world.named("p"), Pursuer).habits == {world.named("r"): {world.resource(TileMap).tile_at(6, 0): 1}}


def test_following_keeps_near_for_so_long():
    entities = {"lead": ent("L", {"go_to": "G"}), "f": ent("F", {"follow": {"who": "lead", "ticks": 30}})}
    story = Story("F...L...+.......G", entities=entities).finish()
    assert (story.at("f"), story.ent("f")["ended_at"]) == ([14, 0, 0], 30)


def test_fleeing_ends_out_of_sight():
    entities = {"wolf": ent("W"), "f": ent("F", {"flee": "wolf"})}
    story = Story([".......#......", "W..F...+......", ".......#......"], entities=entities).finish()
    assert story.ent("f")["status"] == "done"
    assert story.at("f")[0] > 7


@pytest.mark.parametrize(
    ("others", "change"),
    [({}, {"spawn": walker([0, 0])}), ({"west": walker([0, 0])}, {"remove": "west"})],
)
def test_it_does_not_know_who_has_come_or_gone_unseen(others, change):
    entities = {"p": ent([4, 0], {"wait": 2}, {"pursue": {"is": "walker"}}), "east": walker([11, 0]), **others}
    plain, changed = (Story("..+...+..+..", entities=entities, timeline=each) for each in ([], [{"tick": 1, **change}]))
    assert plain.step(4).track("p") == changed.step(4).track("p")
    assert changed.finish().happened("caught")


@pytest.mark.parametrize("aside", range(3))
@pytest.mark.parametrize("short_of_the_wall", range(4))
def test_a_door_is_likely_by_the_formula_of_the_thesis(short_of_the_wall, aside):
    world = Story([f"......{'+' if y == aside else '#'}." for y in range(3)]).world
    tilemap = world.resource(TileMap)
    target, wall_point = tilemap.tile_at(5 - short_of_the_wall, 0), tilemap.tile_at(5, 0)
    chase = Chase(world, tilemap, 0, tilemap.tile_at(0, 2), target, 1, 1.0, {}, under_way=True, first_sight=False)
    d1, d2 = short_of_the_wall + 1 + aside, 1 + aside
    assert bool(likely_door(chase, wall_point)) == ((5 - 2 * d1) + (5 - 2 * d2) > 0)


@pytest.mark.parametrize("seed", range(40))
def test_on_open_ground_the_meeting_point_is_the_first_that_can_be_reached_in_time(seed):
    dice, side = random.Random(seed), 100
    (x, y), start = ((dice.randrange(30, 70), dice.randrange(30, 70)) for _ in range(2))
    world = load({"map": {"size": [side, side]}, "entities": {"p": {"is": "ent", "at": [x, y]}}})
    tilemap, pace = world.resource(TileMap), dice.choice([1, 1.5, 3])
    here, heading = tilemap.tile_at(x, y), dice.choice(tilemap.sides(0))
    chase = Chase(world, tilemap, world.named("p"), here, tilemap.tile_at(*start), heading, pace, {}, True, False)
    line = predicted_line(chase)
    gaps = [abs(its_x - x) + abs(its_y - y) for its_x, its_y, _ in map(tilemap.position_of, line)]
    in_time = [line[steps] for steps in range(1, len(line)) if gaps[steps] - 1 <= steps * pace]
    assert meeting_point(chase, line) == (in_time[0] if in_time else 0)
