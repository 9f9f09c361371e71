import heapq
import random
from collections import Counter

import pytest
from stories import Story, ent, walker

from entworld.components import Inventory, TileMap
from entworld.content import load
from entworld.systems.reporting.event_text import summary
from entworld.systems.spots import spot_for


def brute_force(plan, crates, start, goal):
    """The fewest ticks over every sequence of steps and pick-ups."""
    frontier, seen = [(0, start, frozenset(crates))], set()
    while frontier:
        ticks, tile, left = heapq.heappop(frontier)
        if tile == goal:
            return ticks
        if (tile, left) not in seen:
            seen.add((tile, left))
            for beside in filter(plan.is_open, plan.beside(tile)):
                after = (
                    (ticks + 1, tile, left - {beside}) if beside in left else (ticks + plan.cost(beside), beside, left)
                )
                heapq.heappush(frontier, after)
    return None


def assert_crates_are_conserved(story, crates):
    while True:
        held = Counter(item for each in summary(story.world)["ents"].values() for item in each["holds"])
        assert len(story.frames[-1]["items"].keys() & crates) + held["crate"] == len(crates)
        assert not {tuple(story.frames[-1]["items"].get(name, ())) for name in crates} & set(
            story.referee.before.values()
        )
        if story.world.finished:
            return
        assert story.world.tick < 400
        story.step()


def crate_names(story):
    return {name for name in story.frames[0]["items"] if name.startswith("crate")}


@pytest.mark.parametrize("seed", range(60))
def test_the_cheapest_way_in_ticks(seed):
    rng = random.Random(seed)
    cells = rng.choices(".#+~t", (70, 16, 6, 5, 3), k=35)
    spots = rng.sample(range(1, 34), 8)
    for index, symbol in [(0, "S"), (34, "G"), *((spot, "c") for spot in spots)]:
        cells[index] = symbol
    story = Story(["".join(cells[y * 7 : y * 7 + 7]) for y in range(5)], entities={"a": ent("S", {"go_to": "G"})})
    best = brute_force(story.plan, [(spot % 7, spot // 7, 0) for spot in spots], (0, 0, 0), (6, 4, 0))
    assert_crates_are_conserved(story, crate_names(story))
    assert (story.ent("a")["status"], story.world.tick) == (("done", best) if best else ("failed", 50))


@pytest.mark.parametrize("seed", range(20))
def test_small_hands_in_a_lumber_room_lose_nothing(seed):
    rng = random.Random(seed)
    rows = ["".join(rng.choices(".c", (45, 55), k=9)) for _ in range(6)]
    rows = [f"{'A.B'[y % 3] if y < 3 else '.'}.{row}.{'G.H'[y % 3] if y < 3 else '.'}" for y, row in enumerate(rows)]
    hands = {"Inventory": {"capacity": 1}}
    story = Story(rows, entities={"a": ent("A", {"go_to": "H"}, **hands), "b": walker("B", {"go_to": "G"}, **hands)})
    assert_crates_are_conserved(story, crate_names(story))
    assert [story.ent(name)["status"] for name in "ab"] == ["done", "done"]


def test_with_full_hands_it_puts_down_off_its_route_and_in_no_doorway():
    story = Story(
        ["...#...#", "S..+cccG", "...#...#"], entities={"a": ent("S", {"go_to": "G"}, Inventory={"capacity": 1})}
    )
    story.finish()
    assert story.ent("a")["status"] == "done"
    assert [3, 1, 0] not in story.frames[-1]["items"].values()
    corridor = Story(
        ["#.#.#.##", "S.c.c.cG"], entities={"a": ent("S", {"go_to": "G"}, Inventory={"capacity": 1})}
    ).finish()
    assert sorted(corridor.frames[-1]["items"].values()) == [[3, 0, 0], [5, 0, 0]]


def test_it_shuts_nobody_in():
    entities = {"a": ent("S", {"go_to": "G"}, holds=["crate"], Inventory={"capacity": 1}), "b": ent("B")}
    story = Story(["##B###", "##.###", "..S.cG", "..####"], entities=entities).finish()
    assert story.ent("a")["status"] == "done"
    assert not {(2, 1, 0), (2, 2, 0)} & {tuple(tile) for tile in story.frames[-1]["items"].values()}


def test_without_the_ability_a_crate_is_a_wall():
    assert (
        Story("S.c.G", entities={"a": ent("S", {"go_to": "G"}, Bulldozer=False)}).finish().ent("a")["reason"]
        == "no_route"
    )


def bucket_trips(*settings):
    """How many buckets were cleared on the way there and on the way back, and the rooms entered."""
    world = load("buckets", set=settings)
    events = world.step(120)
    turned = next((event.tick for event in events if event.kind == "entered" and event.room == "store"), 0)
    cleared = [event.tick for event in events if event.kind == "picked_up"]
    rooms = [event.room for event in events if event.kind == "entered"]
    return sum(tick < turned for tick in cleared), sum(tick > turned for tick in cleared), rooms


@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_the_scene_of_the_buckets(moves):
    assert bucket_trips(moves) == (0, 5, ["parlour", "store"])
    assert bucket_trips(moves, "entities.ent.Bulldozer=false") == (0, 0, ["parlour", "store"] * 2)


@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_the_three_precisions(moves):
    assert bucket_trips(moves, "entities.ent.Planner.precision=estimate") == (0, 0, ["parlour", "store"] * 2)
    assert bucket_trips(moves, "entities.ent.Planner.precision=exact") == (0, 5, [])


@pytest.mark.parametrize(("holds", "clears"), [([], True), (["apple"] * 3, False)])
def test_full_hands_make_clearing_twice_as_dear(holds, clears):
    """Going round takes four steps more, and clearing three ticks or six."""
    entities = {"a": ent("S", {"go_to": "G"}, holds=holds, Inventory={"capacity": 3})}
    story = Story(["S.ccc.G", ".#####.", "......."], entities=entities).finish()
    assert (bool(story.happened("picked_up")), story.world.tick) == (clears, 9 if clears else 10)


def test_nothing_that_blocks_is_put_beside_a_door():
    world = Story(["..+..", "..+S."], entities={"a": ent("S", holds=["crate"])}).world
    holder, far_side = world.named("a"), world.resource(TileMap).tile_at(4, 1)
    (crate,) = world.get(holder, Inventory).items
    assert spot_for(world, holder, crate, set()) == far_side
    assert spot_for(world, holder, crate, {far_side}) is None


def test_it_gives_up_its_key_and_its_wishes_last():
    carrier = ent("S", {"go_to": "G"}, holds=["key", "flute", "apple"], wants=["flute"], Inventory={"capacity": 3})
    legend = {"l": {"tile": "door", "locked": True, "key": "key"}}
    story = Story(["..#####", "S.c.l.G"], map={"legend": legend}, entities={"a": carrier}).finish()
    assert (story.ent("a")["status"], story.ent("a")["holds"]) == ("done", ["key", "flute", "crate"])


def test_a_blockage_is_not_moved_back_into_the_way_of_others():
    carrier = ent("S", {"go_to": "G"}, holds=["crate"], Inventory={"capacity": 1})
    story = Story(["B###", ".ScG", "C###"], entities={"a": carrier, "b": ent("B"), "c": ent("C")}).finish()
    assert (story.ent("a")["reason"], story.happened("put_down")) == ("hands_full", [])
