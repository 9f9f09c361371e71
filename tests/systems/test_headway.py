"""Getting past each other, and loops that must end in a solution or a reason."""

import pytest
from stories import Story, ent, walker

from entworld.components import Position
from entworld.ecs import Phase, system


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("seed", range(4))
def test_a_walker_goes_round_an_ent_that_stands_in_the_open(seed, kind):
    entities = {"idler": kind([3, 1], {"delay": 60}), "passer": kind([0, 1], {"go_to": [6, 1]})}
    story = Story(["......."] * 3, entities=entities, seed=seed).step(12)
    assert (story.ent("idler")["moves"], story.ent("passer")["ended_at"]) == (0, 8)


def test_it_goes_round_a_row_of_them_and_a_pillar():
    idlers = {f"idler{y}": walker([3, y]) for y in (1, 2)}
    story = Story(
        [".......", ".......", ".......", "...#...", "......."],
        entities=idlers | {"e": walker([0, 2], {"go_to": [6, 2]})},
    )
    assert [story.finish().ent(name)["moves"] for name in ("idler1", "idler2", "e")] == [0, 0, 10]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("precision", ["exact", "estimate", "remembered"])
def test_two_trade_ends_of_a_corridor_whatever_their_precision(precision, seed):
    planner = {"Planner": {"precision": precision}}
    entities = {"a": ent([0, 1], {"go_to": [10, 1]}, **planner), "b": ent([10, 1], {"go_to": [0, 1]}, **planner)}
    story = Story(["...#####...", "...+...+...", "...#####..."], entities=entities, seed=seed).finish(limit=50)
    assert (story.at("a"), story.at("b")) == ([10, 1, 0], [0, 1, 0])


@pytest.mark.parametrize(("size", "seed"), [*((2, seed) for seed in range(10)), (6, 0), (6, 1), (12, 0)])
def test_opposed_teams_get_through_a_door(size, seed):
    rows = ["......." + ("+" if y == 3 else "#") + "......." for y in range(7)]
    teams = {
        own: {"is": "ent", "count": size, "in": own, "Mover": {"team": team}, "do": [{"go_to": other}, "leave"]}
        for team, (own, other) in enumerate([("west", "east"), ("east", "west")], 1)
    }
    story = Story(rows, entities=teams, map={"rooms": {"west": [0, 0], "east": [14, 0]}}, seed=seed).finish()
    assert len(story.happened("left")) == 2 * size


@pytest.mark.parametrize("seed", range(3))
def test_a_pursuer_on_the_line_of_a_target_with_foresight_catches_it_as_it_comes_by(seed):
    entities = {"target": ent([0, 5], {"go_to": [29, 5]}), "pursuer": ent([8, 2], {"pursue": "target"})}
    story = Story(["." * 30] * 11, entities=entities, seed=seed).finish()
    assert story.happened("caught")[0].tick <= 8


@system(Phase.SENSE)
def shut_the_nearer_door(world):
    """Whichever way the ent takes, it is shut before it gets there."""
    y = world.get(world.named("e"), Position).y
    if y != 3:
        near, far = ([2, 0], [2, 6]) if y < 3 else ([2, 6], [2, 0])
        world.apply(lock=near, unlock=far)


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("step", [{"go_to": [4, 3]}, {"fetch": "apple"}, {"put_down": {"at": [4, 3]}}])
def test_an_ent_that_is_led_to_and_fro_gives_up_and_says_why(step, kind):
    rows = ["..+..", *["..#.."] * 2, "..#.a", *["..#.."] * 2, "..+.."]
    story = Story(rows, entities={"e": kind([0, 3], step, holds=["flute"])}, plugins=[shut_the_nearer_door])
    while story.ent("e")["status"] == "running":
        assert story.step(50).world.tick < 2500
    assert story.ent("e")["reason"] == "no_progress"


def test_an_order_that_an_interrupt_always_undoes_ends():
    shy = {"when": {"in": "hall"}, "do": [{"go_to": [0, 0]}]}
    story = Story(
        "....+....",
        entities={"e": ent([0, 0], {"go_to": [8, 0]}, behaviours={"shy": shy})},
        map={"rooms": {"hall": [8, 0]}},
    )
    assert story.finish(limit=1000).ent("e")["reason"] == "no_progress"


def test_a_chase_round_a_pillar_ends():
    entities = {
        "hare": walker([3, 0], {"flee": "hound"}),
        "hound": walker([0, 0], {"pursue": "hare"}, Mover={"speed": 0.5}),
    }
    story = Story([".......", *[".#####."] * 3, "......."], entities=entities).finish(limit=2500)
    assert story.ent("hare")["reason"] in ("no_progress", "blocked")


def test_a_long_detour_and_a_long_wait_are_no_loops():
    width = 700
    rows = ["S+G" + "." * (width - 3), "." + "#" * (width - 2) + ".", "." * width]
    story = Story(
        rows, entities={"e": walker("S", {"wait": 1}, {"go_to": "G"})}, timeline=[{"tick": 2, "lock": [1, 0]}]
    )
    assert story.finish(limit=1500).ent("e")["status"] == "done"
    timeline = [{"tick": 1, "lock": [1, 0]}, {"tick": 1200, "unlock": [1, 0]}]
    story = Story("S+G", entities={"e": ent("S", {"go_to": "G"}, Mover={"patience": 1500})}, timeline=timeline)
    assert story.finish(limit=1500).ent("e")["status"] == "done"
