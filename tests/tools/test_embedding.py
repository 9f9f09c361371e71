import subprocess
import sys

import numpy as np
import pytest

from entworld.components import Terrain
from entworld.content import ContentError, load
from entworld.systems.pathfinding import route_of
from entworld.tools.embedding import pose, poses, room_at, tiles, warm_up
from entworld.tools.testing import scene


def test_tiles_are_rows_of_columns_and_follow_changes():
    world = scene("..+t\n#~#.", legend={"t": "table", "~": {"cost": 3}}, rooms={"den": [0, 0]}).world
    before = tiles(world)
    assert before.terrain.tolist() == [[[1, 1, 2, 1], [0, 1, 0, 1]]]
    assert before.walkable.tolist() == [[[True, True, True, False], [False, True, False, True]]]
    assert before.room.tolist() == [[[0, 0, -1, 1], [-1, 0, -1, 1]]]
    assert before.cost[0, 1, 1] == 3
    assert [room_at(world, (x, 0)) for x in range(4)] == ["den", "den", None, "room 1"]
    world.apply(lock=[2, 0], set_tile={"at": [0, 0], "to": "#"})
    world.step()
    after = tiles(world)
    assert after.locked[0, 0, 2] and not after.walkable[0, 0, 2]
    assert (after.terrain[0, 0, 0], after.room[0, 0, 0], before.terrain[0, 0, 0]) == (Terrain.WALL, -1, Terrain.FLOOR)
    with pytest.raises(ContentError, match="off the map"):
        room_at(world, (4, 0))


def test_tiles_can_be_loaded_again():
    first = tiles(load("house"))
    second = tiles(load({"map": {"terrain": first.terrain, "costs": first.cost}}))
    assert np.array_equal(first.terrain, second.terrain) and np.array_equal(first.room, second.room)


def test_a_pose_has_the_last_step():
    anna = {"is": "ent", "at": "A", "holds": ["key"], "do": [{"go_to": "G"}]}
    world = scene({"ground": "A<", "upper": "#>\n#G"}, {"anna": anna}).world
    seen = []
    for _ in range(4):
        world.step()
        seen.append(pose(world, "anna")[3:])
    assert seen == [
        ((1, 0, 0), (0, 0, 0), (1, 0)),
        ((1, 0, 1), (1, 0, 0), (0, 0)),
        ((1, 1, 1), (1, 0, 1), (0, 1)),
        ((1, 1, 1), (1, 1, 1), (0, 0)),
    ]
    assert pose(world, "key-1") is None
    assert [each[:3] for each in poses(world)] == [("anna", "ent", True)]


@pytest.mark.parametrize("yields", [True, False])
def test_a_player_who_does_not_yield_is_never_pushed(yields):
    player = {"is": "walker", "at": "P", "Mover": {"yields": yields}}
    play = scene("A.P.G\n##.##", {"player": player, "anna": {"is": "ent", "at": "A", "do": [{"go_to": "G"}]}})
    places = {play.at("player") for _ in range(20) if play.step() is not None}
    assert (places == {(2, 0, 0)}) != yields
    assert (play.at("anna") == (4, 0, 0)) == yields


def test_orders_are_queued_replaced_and_cancelled():
    play = scene("A....B", {"anna": {"is": "ent", "at": "A"}})
    play.world.apply(order={"who": "anna", "do": [{"go_to": "B"}]})
    play.world.apply(order={"who": "anna", "do": [{"go_to": "A"}], "queue": True})
    assert play.run() == 10
    play.world.apply(order={"who": "anna", "do": [{"go_to": "B"}]})
    play.step(2)
    play.world.apply(order={"who": "anna", "do": []})
    play.step(5)
    assert play.at("anna") == (2, 0, 0)


def test_warming_up_leaves_the_world_alone():
    warmed, cold = load("two_floors"), load("two_floors")
    warm_up(warmed)
    assert (warmed.step(30), warmed.hash()) == (cold.step(30), cold.hash())


AFTER_WARMING_UP = """
import gc
from entworld.content import load
from entworld.ecs.jit.kernels import _Kernel
from entworld.systems.pathfinding import find_path
from entworld.tools.embedding import pose, warm_up

def ready():
    return {(each.__name__, len(each.signatures)) for each in gc.get_objects() if isinstance(each, _Kernel)}

warm_up()
before = ready()
for name in ("house", "buckets", "crossing", "cut_off", "interception", "musician", "evacuation"):
    load(name).step(300 if name == "house" else 40)
field = load({"map": {"floors": {"ground": ["." * 90] * 90}}, "entities": {"a": {"is": "ent", "at": [0, 0]}}})
field.apply(order={"who": "a", "do": [{"go_to": [89, 89]}]}, set_tile={"at": [5, 5], "to": "#"})
field.step(5)
find_path(field, (0, 0), (89, 89))
field.apply(steer={"who": "a", "do": "east"})
field.step()
pose(field, "a")
print(sorted(ready() - before))
"""


def test_no_kernel_is_left_to_compile_after_warming_up():
    assert subprocess.check_output([sys.executable, "-c", AFTER_WARMING_UP], text=True).strip() == "[]"


def stances(play, ticks):
    for _ in range(ticks):
        play.step()
        each = pose(play.world, "anna")
        yield each.facing, each.activity, round(each.progress, 2)


def test_a_pose_follows_slow_steps_and_a_use_whose_start_is_an_event():
    anna = {"is": "ent", "at": "A", "holds": ["key"], "Mover": {"speed": 0.5}, "do": [{"use": "stove"}]}
    play = scene(
        "A..\n##S", {"anna": anna, "stove": {"is": "stove", "at": "S", "Usable": {"ticks": 4, "verb": "stirs"}}}
    )
    assert (pose(play.world, "anna").facing, pose(play.world, "anna").holds) == ("south", ("key-1",))
    seen = list(stances(play, 10))
    assert seen[:3] == [("east", "walk", 0.5), ("east", "walk", 1), ("east", "walk", 0.5)]
    assert [each for each in seen if each[1] == "use"] == [("south", "use", share) for share in (0.25, 0.5, 0.75)]
    assert seen[-1] == ("east", "idle", 0)
    (using,), (used,) = play.find("using"), play.find("used")
    assert (using.what, using.verb, using.ticks, used.tick - using.tick) == ("stove", "stirs", 4, 3)
    assert seen[using.tick - 1][1:] == ("use", 0.25)


def test_a_use_by_hand_begins_and_ends_in_one_tick():
    play = scene("AS", {"anna": {"is": "ent", "at": "A"}, "stove": {"is": "stove", "at": "S", "Usable": {"ticks": 4}}})
    play.world.apply(steer={"who": "anna", "do": "use"})
    assert [(event.kind, event.details.get("ticks")) for event in play.world.step()][-2:] == [
        ("using", 1),
        ("used", None),
    ]


def test_a_pose_faces_diagonally_and_is_still_a_tuple_of_six():
    play = scene("#.A\n...", {"anna": {"is": "ent", "at": "A", "do": [{"go_to": [1, 1]}]}}, moves=8)
    assert list(stances(play, 3))[::2] == [("south_west", "walk", 0.71), ("south_west", "idle", 0)]
    _name, _prototype, _is_ent, at, _previous, _heading = pose(play.world, "anna")
    assert at == (1, 1, 0)


def test_a_game_can_read_which_doors_are_closed_and_a_route_by_name():
    anna = {"is": "walker", "at": [0, 0], "do": [{"go_to": [3, 0]}]}
    doors = {"gate": {"at": [2, 0], "closed": True}}
    world = load({"map": {"floors": {"ground": "..+."}, "doors": doors}, "entities": {"anna": anna}})
    world.step()
    before = tiles(world)
    assert route_of(world, "anna")[:, 0].tolist() == [1, 2, 3]
    world.step()
    assert before.closed.tolist() == [[[False, False, True, False]]] and not tiles(world).closed.any()
    assert len(before) == 5
