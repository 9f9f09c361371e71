import random

import pytest
from buildings import building
from stories import Story, ent, walker

from entworld.components import TileMap
from entworld.systems.perception.queries import mistaken_tiles, sees_tile
from entworld.systems.perception.vision import has_line_of_sight, scenery_of

LOCK = {"tick": 1, "lock": [11, 0]}


def test_an_ent_walks_on_until_it_sees_the_locked_door_and_a_walker_knows_at_once():
    drawing = [
        "S..+...+...+.G",
        "+###########+#",
        "..............",
    ]
    assert [7, 0, 0] in Story(drawing, entities={"a": ent("S", {"go_to": "G"})}, timeline=[LOCK]).finish().track("a")
    assert [1, 0, 0] not in Story(drawing, entities={"a": walker("S", {"go_to": "G"})}, timeline=[LOCK]).finish().track(
        "a"
    )


@pytest.mark.parametrize("seed", range(25))
def test_no_ent_acts_on_a_change_that_it_has_not_seen(seed):
    """Two worlds differ by one change. Until the ent has that tile in view, it must do the same in both."""
    rng = random.Random(seed)
    floors, stairs = building(rng, floors=2)
    plan = Story(*floors, map={"stairs": stairs}).plan
    tiles = sorted(max((plan.distances(tile) for tile in rng.sample(plan.open_tiles(), 4)), key=len))
    start, goal, apple = rng.sample(tiles, 3)
    entities = {
        "a": ent(start, {"go_to": goal}, {"fetch": "apple"}, wants=["flute"]),
        "apple": {"is": "apple", "at": apple},
    }
    plain = Story(*floors, map={"stairs": stairs}, entities=entities).finish()
    spot = tuple(rng.choice([tile for tile in plain.track("a") if tuple(tile) != start]))
    change, where = rng.choice(
        [
            *(({"spawn": {"is": thing, "at": spot}}, spot) for thing in ("table", "crate", "flute", "apple")),
            ({"set_tile": {"at": spot, "to": "~"}}, spot),
            ({"remove": "apple"}, apple),
        ]
    )
    changed = Story(*floors, map={"stairs": stairs}, entities=entities, timeline=[{"tick": 1, **change}])
    world = changed.world
    while not sees_tile(world, world.named("a"), world.resource(TileMap).tile_at(*where)):
        assert changed.step().at("a") == plain.track("a")[world.tick]


def test_it_is_wrong_only_about_changes_that_it_has_not_seen():
    timeline = [{"tick": 1, "spawn": {"is": "apple", "at": [x, 0]}} for x in (1, 8)]
    story = Story("S..+...+..G", entities={"a": ent("S", {"go_to": "G"})}, timeline=timeline).step()
    assert list(mistaken_tiles(story.world, story.world.named("a"))) == [story.world.resource(TileMap).tile_at(8, 0)]
    story.finish()
    assert not mistaken_tiles(story.world, story.world.named("a"))
    assert [(event.tick, event.what) for event in story.happened("saw")] == [(1, "apple-1"), (8, "apple-2")]


def test_an_ent_made_later_knows_the_world_as_it_then_is():
    story = Story("S..+..+.G", entities={"old": ent([1, 0])})
    story.world.spawn("crate", at=(7, 0))
    newcomer = story.world.spawn("ent", at="S")
    story.step()
    assert not mistaken_tiles(story.world, newcomer)
    assert mistaken_tiles(story.world, story.world.named("old"))


def test_it_keeps_to_the_rooms_that_it_knows():
    drawing = ["S.+...+.G", "+#######+", ".........", ".........", "+#######+", "........."]
    names = {"rooms": {"home": [0, 0], "short": [4, 0], "goal": [8, 0], "long": [0, 2]}}
    story = Story(drawing, map=names, entities={"a": ent("S", {"go_to": "G"}, knows=["home", "goal", "long"])}).finish()
    assert story.world.tick == 12


def test_it_explores_when_it_knows_no_route():
    story = Story(
        "..+.S.+..+.G", map={"rooms": {"home": [4, 0]}}, entities={"a": ent("S", {"go_to": "G"}, knows=["home"])}
    )
    assert story.finish().ent("a")["status"] == "done"
    sealed = Story("..+.S.+..#.G", entities={"a": ent("S", {"go_to": "G"}, knows=[])}).finish()
    assert sealed.ent("a")["reason"] == "no_route"


def test_sight_by_radius_needs_a_line():
    story = Story(["........", "S.#.....", "........"], entities={"a": ent("S", Sight={"radius": 4})})
    tilemap = story.world.resource(TileMap)
    seen = [x for x in range(8) if sees_tile(story.world, story.world.named("a"), tilemap.tile_at(x, 1))]
    assert seen == [0, 1, 2]
    assert [x for x in range(8) if sees_tile(story.world, story.world.named("a"), tilemap.tile_at(x, 0))] == [
        0,
        1,
        2,
        3,
    ]


def test_with_a_radius_a_change_is_seen_on_coming_near():
    entities = {"a": ent("S", {"go_to": "G"}, Sight={"radius": 3})}
    story = Story(
        "S..........G", entities=entities, timeline=[{"tick": 1, "spawn": {"is": "apple", "at": [9, 0]}}]
    ).finish()
    assert [event.tick for event in story.happened("saw")] == [7]


def test_lines_of_sight_are_symmetric():
    rng = random.Random(0)
    story = Story(["".join(rng.choices(".#", (8, 2), k=12)) for _ in range(12)])
    tilemap = story.world.resource(TileMap)
    tiles = [tilemap.tile_at(x, y) for x in range(12) for y in range(12)]
    scenery = scenery_of(story.world)
    lines = {(one, other): has_line_of_sight(scenery, one, other) for one in tiles[::3] for other in tiles[::3]}
    assert all(clear == lines[other, one] for (one, other), clear in lines.items())
    assert 0.1 < sum(lines.values()) / len(lines) < 0.9
