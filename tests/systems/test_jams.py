import itertools
import random
from collections import deque

import numpy as np
import pytest
from referee import Plan, Referee
from stories import Story, walker

from entworld.components import Orders
from entworld.components.motion import Route
from entworld.systems.movement import stalls, traffic
from entworld.systems.movement.manoeuvres import Manoeuvres
from entworld.systems.movement.passing import Board, Budget, RanOut, without_round_trips
from entworld.systems.reporting.ent_status import whereabouts
from entworld.tools.bench import crowds, endless, grounds


def random_tree(dice, size):
    beside = {1: []}
    for tile in range(2, size + 1):
        parent = dice.choice([tile - 1] * 3 + list(beside))
        beside[tile] = [parent]
        beside[parent].append(tile)
    return beside


def way_between(beside, start, end):
    ways = deque([[start]])
    while ways[0][-1] != end:
        way = ways.popleft()
        ways += ([*way, each] for each in beside[way[-1]] if each not in way)
    return ways[0]


def played(beside, tiles, steps):
    tiles = dict(tiles)
    for entity, start, end in steps:
        assert tiles[entity] == start and end in beside[start] and end not in tiles.values()
        tiles[entity] = end
    return tiles


def test_leading_one_after_another_keeps_those_at_home_there():
    solved = 0
    for seed in range(150):
        dice = random.Random(seed)
        beside = random_tree(dice, 30)
        starts, homes = (dict(enumerate(dice.sample(list(beside), 14), 1)) for _ in range(2))
        standing = {tile: entity for entity, tile in starts.items()}
        board = Board(beside.get, lambda tile: standing.get(tile, 0), lambda _: False, Budget(10**6))  # noqa: B023
        led = [e for e in starts if board.lead(way_between(beside, board.tile_of(e, starts[e]), homes[e]))]
        ends = played(beside, starts, board.steps)
        assert all(ends[entity] == homes[entity] for entity in led)
        assert played(beside, starts, without_round_trips(board.steps)) == ends
        solved += len(led) == len(starts)
    assert solved > 140


def test_a_search_that_runs_out_leaves_the_plan_as_it_was():
    beside = {tile: [each for each in (tile - 1, tile + 1) if 1 <= each <= 50] for tile in range(1, 51)}
    board = Board(beside.get, lambda tile: int(tile == 1), lambda _: False, Budget(20))
    with pytest.raises(RanOut):
        board.lead(list(range(1, 51)))
    assert board.steps == [] and board.on(1) == 1


@pytest.mark.parametrize(("pitch", "agents", "seed"), [(2, 45, 0), (2, 45, 1), (3, 150, 0), (3, 150, 1)])
def test_a_dense_maze_empties_under_the_referee(pitch, agents, seed):
    is_open = grounds.maze(24, np.random.default_rng(seed), pitch)
    ground = grounds.with_trips("maze", is_open, agents, seed)
    world = crowds.walkers_on(ground, agents, seed)
    referee = Referee(Plan([["".join(row) for row in np.where(is_open, ".", "#").tolist()]]))
    while not world.finished and world.tick < 5000:
        world.step()
        referee.check({"tick": world.tick, "ents": whereabouts(world)[0]})
    assert [tuple(at[:2]) for at in whereabouts(world)[0].values()] == [goal for _, goal in ground.trips]


def reversing(count):
    """A row of ents must be reversed, and the only junction is at the far end of their corridor."""
    rows = ["#" * (2 * count + 2) + "." + "#" * count, "." * (3 * count + 3)]
    return Story(
        "\n".join(rows), entities={str(n): walker([n, 1], {"go_to": [count - 1 - n, 1]}) for n in range(count)}
    )


def test_a_group_too_large_for_the_joint_search_is_led_through():
    story = reversing(8).finish(3000)
    assert [at[0] for at in whereabouts(story.world)[0].values()] == list(range(7, -1, -1))


def test_a_snapshot_in_the_middle_of_leading_goes_on_in_the_same_way():
    world = reversing(8).world
    while not any(each.is_cordoned for each in world.resource(Manoeuvres).running):
        assert world.step() is not None and not world.finished
    snapshot = world.snapshot()
    world.step(60)
    later = world.hash()
    world.restore(snapshot)
    world.step(60)
    assert world.hash() == later


def is_solvable(beside, starts, goals):
    seen, queue = {starts}, deque([starts])
    while queue:
        state = queue.popleft()
        for index, tile in enumerate(state):
            afters = {(*state[:index], each, *state[index + 1 :]) for each in beside[tile] if each not in state}
            queue += afters - seen
            seen |= afters
    return goals in seen


def test_no_solution_is_said_only_where_brute_force_finds_none():
    rows, verdicts = ["##.###", "......"], set()
    tiles = [(x, y) for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol == "."]
    beside = {a: [b for b in tiles if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1] for a in tiles}
    for seed, count in itertools.product(range(8), (3, 4, 5)):
        dice = random.Random(seed)
        starts, goals = (tuple(dice.sample(tiles, count)) for _ in range(2))
        entities = {str(n): walker(list(starts[n]), {"go_to": list(goals[n])}) for n in range(count)}
        story = Story("\n".join(rows), entities=entities).finish(3000)
        if solvable := is_solvable(beside, starts, goals):
            assert all(orders.status == "done" for _, orders in story.world.query(Orders)), (starts, goals)
        verdicts |= {(solvable, event.why) for event in story.happened("jammed")}
    assert (False, "no_solution") in verdicts


def test_it_says_when_its_search_has_run_out(monkeypatch):
    monkeypatch.setattr(stalls, "BUDGET", 1)
    monkeypatch.setattr(stalls, "_joint_manoeuvre", lambda *_: None)
    story = Story(".....", entities={"a": walker([0, 0], {"go_to": [4, 0]}), "b": walker([4, 0], {"go_to": [0, 0]})})
    assert {event.why for event in story.finish().happened("jammed")} == {"search_ran_out"}


def test_an_ent_that_cannot_get_back_says_so():
    story = Story(".....", entities={"a": walker([0, 0], {"go_to": [3, 0]}), "idle": walker([2, 0])}).finish()
    assert story.ent("a")["at"] == [3, 0, 0] and [event.who for event in story.happened("lost_spot")] == ["idle"]


def test_lanes_carry_more_through_a_crowded_hall(monkeypatch):
    hall = grounds.Ground("hall", np.ones((40, 40), bool), [])
    with_lanes = endless.goals_a_tick(hall, 700, 0, 200)[0]
    monkeypatch.setattr(traffic, "FEWEST", 1000)
    assert with_lanes > 1.1 * endless.goals_a_tick(hall, 700, 0, 200)[0]


@pytest.mark.parametrize("moves", [4, 8])
def test_lanes_lead_over_stairs_and_round_a_new_wall_and_leave_a_lone_ent_alone(moves):
    rows = ["." * 30] * 7
    story = Story(
        [*rows, "<" + "." * 29],
        [*rows, ">" + "." * 29],
        map={"moves": moves, "areas": {"start": [[4, 0, 0], [11, 7, 0]], "end": [[8, 0, 1], [29, 7, 1]]}},
        entities={
            "crowd": {"is": "walker", "count": 15, "in": "start", "do": [{"go_to": "end"}, "leave"]},
            "others": {"is": "walker", "count": 15, "in": "start", "do": [{"go_to": [9, 0, 1]}, "leave"]},
            "lone": walker([20, 1, 0], {"go_to": [29, 1, 0]}, {"go_to": [20, 1, 0]}),
        },
        timeline=[{"tick": 2, "set_tile": {"at": [3, y, 1], "to": "#"}} for y in range(2, 8)],
    ).step(1)
    assert story.world.table(Route)["in_lanes"].sum() > 15
    done = {event.who: event.tick for event in story.finish().happened("done")}
    assert len(done) == 31 and done["lone"] == 18
