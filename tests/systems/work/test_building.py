"""Blueprints: bringing what they need, digging, and never walling anything in."""

import random

import pytest
from referee import Plan
from stories import Story, ent

from entworld.components import Blueprint, Mover, Position, Terrain, TileMap
from entworld.content import ContentError
from entworld.tools.embedding import room_at

PLANS = {
    "log": {"is": "item"},
    "wall_plan": {"Blueprint": {"becomes": "#", "room": "hut"}},
    "door_plan": {"Blueprint": {"becomes": "+", "room": "hut"}},
    "bed_plan": {"Blueprint": {"becomes": "bed", "needs": ["log", "log", "log"], "ticks": 10}},
    "shaft": {"Blueprint": {"becomes": ".", "ticks": 2, "yields": ["log"]}},
}
LEGEND = {"w": "wall_plan", "d": "door_plan", "b": "bed_plan", "l": "log", "s": {"is": "shaft", "tile": "wall"}}
JOBS = {"build": {"for_each": {"Blueprint": {}}, "retry": 20, "do": [{"build": "$it"}]}}
SHIFT = {"behaviours": {"shift": {"do": ["work"], "retry": 3}}}


def site(drawing, entities, moves=4, **scenario):
    story = Story(
        drawing, entities=entities, prototypes=PLANS, jobs=JOBS, map={"legend": LEGEND, "moves": moves}, **scenario
    )
    return story


def walls(world):
    tilemap = world.resource(TileMap)
    return [
        "".join("#" if each == Terrain.WALL else "." for each in row)
        for row in tilemap.by_floor(tilemap.tiles["terrain"])[0]
    ]


def build_all(story, limit):
    """After each wall, by the referee's own search: every ent can get to every other, and beside every blueprint."""
    world = story.world
    while world.count(Blueprint):
        assert world.tick < limit, "\n".join(walls(world))
        before = len(story.events)
        if any(event.kind == "built" for event in story.step().events[before:]):
            plan, ents = Plan([walls(world)]), [(at.x, at.y, 0) for _, _, at in world.query(Mover, Position)]
            reached = plan.distances(ents[0]).keys()
            assert reached >= set(ents)
            assert all(reached & set(plan.beside((at.x, at.y, 0))) for _, _, at in world.query(Blueprint, Position))


def test_a_builder_with_one_hand_brings_all_that_is_needed_and_then_works_for_its_ticks():
    story = site(["llll...b."], {"anna": ent([4, 0], {"build": "bed_plan"}, Inventory={"capacity": 1})}).finish()
    last_log = story.happened("stowed")[2].tick
    assert story.ent("anna")["status"] == "done" and story.ent("anna")["ended_at"] == last_log + 10
    assert sorted(story.world.names()) == ["anna", "bed-1", "log-1"] and story.at("bed-1") == [7, 0, 0]


def test_with_too_little_it_fails_at_once_and_takes_nothing():
    story = site(["ll...b."], {"anna": ent([4, 0], {"build": "bed_plan"})}).finish()
    assert [(each.tick, each.details) for each in story.happened("failed")] == [
        (1, {"reason": "missing", "what": "log"})
    ]


def test_work_is_kept_for_the_next_builder():
    timeline = [{"tick": 10, "remove": "anna"}, {"tick": 20, "order": {"who": "bo", "do": [{"build": "bed_plan"}]}}]
    crew = {"anna": ent([0, 0], {"build": "bed_plan"}, holds=["log"] * 3), "bo": ent([2, 0])}
    story = site([".b.", "..."], crew, timeline=timeline).finish()
    assert [(each.who, each.tick) for each in story.happened("built")] == [("bo", 23)]  # ticks 4 to 9, and 20 to 23


def test_a_blueprint_that_is_removed_gives_its_materials_back():
    anna = ent([0, 0], {"build": "bed_plan"}, holds=["log"] * 3)
    story = site([".b."], {"anna": anna}, timeline=[{"tick": 6, "remove": "bed_plan-1"}]).finish()
    assert story.ent("anna")["reason"] == "not_found" and [story.at(f"log-{n}") for n in (1, 2, 3)] == [[1, 0, 0]] * 3


def test_a_shaft_is_dug_from_its_mouth():
    story = site(["..sss#", "..##s#"], {"anna": ent([0, 0], **SHIFT)}).step(30)
    assert walls(story.world) == [".....#", "..##.#"]
    assert [story.at(f"log-{n}")[:2] for n in (1, 2, 3, 4)] == [[2, 0], [3, 0], [4, 0], [4, 1]]


def test_a_hut_becomes_a_room():
    story = site([".......", ".wwwww.", ".w...w.", ".wwdww.", "......."], {"anna": ent([3, 2], **SHIFT)})
    build_all(story, 300)
    assert [room_at(story.world, (x, 2)) == "hut-1" for x in range(7)] == [False] * 2 + [True] * 3 + [False] * 2


def test_the_idle_are_sent_out_and_things_are_moved_off_the_site():
    crew = {
        "anna": ent([1, 0], {"build": "wall_plan"}),
        "bo": ent([0, 0]),
        "cy": ent([2, 0]),
        "x": {"is": "crate", "at": [7, 2]},
    }
    story = site(["...w.....", "####.....", "####....."], crew | {"y": {"is": "log", "at": [3, 0]}}).finish()
    assert walls(story.world)[0] == "...#....." and all(story.at(each)[0] > 3 for each in ("anna", "bo", "cy", "y"))


def test_one_who_will_not_leave_is_not_walled_in():
    story = site([".w...."], {"anna": ent([4, 0], {"build": "wall_plan"}), "bo": ent([0, 0], Mover={"yields": False})})
    assert story.finish().ent("anna")["reason"] == "blocked" and walls(story.world) == ["......"]


def test_a_wall_that_would_cut_off_a_blueprint_is_refused():
    story = site(["b.w....."], {"anna": ent([4, 0], {"build": "wall_plan"})}).finish()
    assert story.happened("failed")[0].details == {"reason": "walls_in", "what": "bed_plan-1"}


@pytest.mark.parametrize("seed", range(4))
def test_any_tangle_of_walls_is_built_whole_with_nobody_shut_in(seed):
    rng = random.Random(seed)
    share = rng.choice([0.5, 0.7, 1])
    rows = ["".join("w" if x < 6 and rng.random() < share else "." for x in range(14)) for _ in range(5)]
    tiles = rng.sample([[x, y] for x in range(8) for y in range(5)], 5)
    crew = {f"e{n}": ent(at, **(SHIFT if n < 4 else {})) for n, at in enumerate(tiles)}
    build_all(site(rows, crew, moves=rng.choice([4, 8]), seed=seed), 2500)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"Blueprint": {"becomes": "%"}}, "unknown tile '%'"),
        ({"Blueprint": {"becomes": "bde"}}, "unknown prototype 'bde'"),
        ({"Blueprint": {"becomes": {"tile": "wal"}}}, "did you mean wall"),
        ({"Blueprint": {}}, "needs 'becomes'"),
        ({"is": "crate", "Blueprint": {"becomes": "#"}}, "cannot be an item"),
    ],
)
def test_faults_are_named(keys, message):
    with pytest.raises(ContentError, match=message):
        site([".."], {"plan": {"at": [0, 0], **keys}})


def test_a_blueprint_can_be_made_in_python():
    story = site(["l...."], {"anna": ent([1, 0], **SHIFT), "mark": {"at": [4, 0]}})
    story.world.add(story.world.named("mark"), Blueprint(becomes="#", needs=["log"]))
    assert walls(story.step(20).world) == ["....#"] and story.world.names() == ["anna"]
