import math
from itertools import groupby, pairwise

import pytest
from stories import Story, ent, walker

from entworld.content import ContentError, load
from entworld.systems.pathfinding import find_path, route_of

EIGHT = {"moves": 8}


def turns(track):
    steps = [(x - last_x, y - last_y) for (last_x, last_y, _), (x, y, _) in pairwise(track)]
    return len(list(groupby(step for step in steps if step != (0, 0)))) - 1


@pytest.mark.parametrize("speed", [1, 0.37])
def test_a_diagonal_takes_root_two_as_long_and_fractions_carry_over(speed):
    story = Story(
        ["." * 41] * 41, map=EIGHT, entities={"a": walker([0, 0], {"go_to": [40, 40]}, Mover={"speed": speed})}
    )
    assert story.finish().world.tick == pytest.approx(40 * 2**0.5 / speed, abs=1)


@pytest.mark.parametrize("corner", ["#", "t", "c", "="])
def test_no_corner_is_cut(corner):
    keys = EIGHT | {"legend": {"=": {"tile": "door", "locked": True}}}
    story = Story([f"S{corner}", ".G"], map=keys, entities={"a": walker("S", {"go_to": "G"})}).finish()
    assert story.track("a") == find_path(story.world, "S", "G").tolist() == [[0, 0, 0], [0, 1, 0], [1, 1, 0]]


@pytest.mark.parametrize("seed", range(4))
def test_two_diagonals_never_cross(seed):
    entities = {"a": walker([0, 0], {"go_to": [5, 5]}), "b": walker([5, 0], {"go_to": [0, 5]})}
    story = Story(["......"] * 6, map=EIGHT, entities=entities, seed=seed).finish()
    assert (story.at("a"), story.at("b")) == ([5, 5, 0], [0, 5, 0])
    assert story.world.tick <= 10


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("seed", range(3))
def test_of_equal_routes_the_straightest_is_taken(seed, moves):
    story = Story(["." * 14] * 9, map={"moves": moves}, entities={"a": walker([0, 0], {"go_to": [13, 6]})}, seed=seed)
    foretold = route_of(story.step().world, story.world.named("a")).tolist()
    assert turns(story.finish().track("a")) == turns(find_path(story.world, (0, 0), (13, 6)).tolist()) == 1
    assert turns(foretold) <= 1


def corridor(degrees, length, width=4):
    """Its rows and its two ends."""
    dx, dy = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    start, end = (width, width), (width + round(length * dx), width + round(length * dy))
    rows = [
        "".join(".#"[abs((x - width) * dy - (y - width) * dx) > width / 2] for x in range(end[0] + width))
        for y in range(end[1] + width)
    ]
    return rows, start, end


@pytest.mark.parametrize("length", [80, 400])
@pytest.mark.parametrize("degrees", [0, 7, 15, 22.5, 30, 38, 45, 60, 67.5, 83])
def test_a_corridor_takes_at_most_nine_percent_longer_at_any_angle(degrees, length):
    rows, start, end = corridor(degrees, length)
    world = load({"map": {"floors": {"ground": rows}, "moves": 8}, "entities": {"a": walker(start, {"go_to": end})}})
    while not world.finished:
        world.step()
    assert math.dist(start, end) - 1 <= world.tick <= 1.09 * math.dist(start, end)


def test_a_thing_is_in_reach_across_a_corner_that_could_be_stepped():
    def taken_from(drawing):
        return Story(drawing, map=EIGHT, entities={"a": ent("S", {"fetch": "apple"})}).finish().at("a")

    assert taken_from(["S.", ".a"]) == [0, 0, 0]
    assert taken_from(["S#", ".a"]) == [0, 1, 0]


def test_a_crate_is_cleared_with_eight_moves():
    story = Story(["S.#..", "..c..", "..#.G"], map=EIGHT, entities={"a": ent("S", {"go_to": "G"})}).finish()
    assert (story.at("a"), story.ent("a")["status"]) == ([4, 2, 0], "done")


def test_a_pursuer_catches_a_slower_target_over_diagonals():
    entities = {"a": ent([0, 0], {"pursue": "b"}), "b": ent([9, 2], {"go_to": [9, 19]}, Mover={"speed": 0.5})}
    story = Story(["." * 10] * 20, map=EIGHT, entities=entities).finish()
    assert story.happened("caught")[0].tick <= 13


def test_steering_takes_the_diagonals_only_where_there_are_any():
    story = Story(["...", ".S.", "..."], map=EIGHT, entities={"a": ent("S")})
    story.world.apply(steer={"who": "a", "do": "north_east"})
    assert story.step(3).at("a") == [2, 0, 0]
    story = Story(["...", ".S."], entities={"a": ent("S")})
    story.world.apply(steer={"who": "a", "do": "north_east"})
    assert "moves: 8" in str(story.step().happened("refused"))


def test_only_four_or_eight():
    with pytest.raises(ContentError, match=r"map\.moves: expected 4 or 8"):
        load({"map": {"floors": {"ground": "..."}, "moves": 6}})
