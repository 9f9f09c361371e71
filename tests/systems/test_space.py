import esper
import numpy as np
import pytest

from entworld.components import Inventory, Mover, Position, TileMap
from entworld.content import ContentError, load, save
from entworld.ecs import Identity, Refused, component, field, on_add, on_remove, resource
from entworld.ecs.batches import Naming
from entworld.ecs.schema.moulds import spawn_node
from entworld.ecs.world import MOST_DEPARTED
from entworld.systems import space
from entworld.systems.reporting.ent_status import report_ents
from entworld.systems.space import free_tiles, layer, move, near, remove_many, spawn_many
from entworld.systems.terrain.litter import Litter


@component(columnar=True)
class Energy:
    level: float = field(default=1.0, min=0, max=100)


@component
class Mood:
    cheer: int = 0
    notes: list[str] = field(factory=list)


@resource
class Weather:
    rain: float = field(default=0.0, max=1)


PROTOTYPES = {"bug": {"Energy": {}}, "elf": {"Energy": {"level": 3}, "Mood": {}}, "doll": {"Mover": {}, "Mood": {}}}
ROOMS = [".....#....", ".....#....", ".....+....", ".....#....", ".....#...."]


def world_of(rows=ROOMS, plugins=(), map=None, **more):
    scenario = {"map": {"floors": {"ground": rows}} | (map or {}), "prototypes": PROTOTYPES, **more}
    return load(scenario, plugins=[Energy, Mood, Weather, *plugins])


def where(world):
    return {entity: (at.x, at.y, at.floor) for entity, at in world.query(Position)}


def scatter(world, dice, kinds=("bug", "elf", "bug", "doll", "crate"), count=40):
    for _ in range(count):
        world.spawn(str(dice.choice(kinds)), at=dice.choice(free_tiles(world)))


def check_index(world):
    kept = world.cache(Litter)
    assert kept.on_tile == Litter(world).on_tile and np.array_equal(kept.sole, Litter(world).sole)
    standing = {entity: where(world)[entity] for entity, _ in world.query(Mover)}
    grid = space.occupants(world)
    assert {int(grid[floor, y, x]): (x, y, floor) for floor, y, x in np.argwhere(grid).tolist()} == standing


@pytest.mark.parametrize("seed", range(4))
def test_the_queries_agree_with_a_look_at_everyone(seed):
    dice = np.random.default_rng(seed)
    world = world_of(map={"floors": {"ground": ROOMS, "attic": ROOMS}})
    scatter(world, dice, count=70)
    places = where(world)
    for radius, components in ((0, ()), (1, (Energy,)), (2, (Energy, Mood)), (3, (Mood,)), (50, ())):

        def expected(x, y, floor, but=None, radius=radius, components=components):
            return sorted(
                other
                for other, at in places.items()
                if at[2] == floor and max(abs(at[0] - x), abs(at[1] - y)) <= radius and other != but
                if all(world.has(other, cls) for cls in components)
            )

        asking, found = space.pairs_near(world, list(places), radius, *components)
        counts = space.count_near(world, radius, *components)
        for index, (entity, at) in enumerate(places.items()):
            assert sorted(near(world, entity, radius, *components)) == expected(*at, entity)
            assert sorted(near(world, at, radius, *components)) == expected(*at)
            assert found[asking == index].tolist() == near(world, entity, radius, *components)
            assert counts[at[::-1]] == len(expected(*at))
    assert space.positions(world, list(places)[::-1]).tolist() == [list(at) for at in places.values()][::-1]


def test_walls_and_closed_doors_hide_from_sight():
    world = world_of(map={"doors": {"gate": {"at": [5, 2], "closed": True}}})
    me, here, beyond = (world.spawn("bug", at=at) for at in ((4, 2), (3, 0), (7, 2)))
    assert near(world, me, 4) == [here, beyond] and near(world, me, 4, sight=True) == [here]
    world.apply(open="gate")
    world.step()
    assert near(world, me, 4, sight=True) == [here, beyond] == space.pairs_near(world, [me], 4, sight=True)[1].tolist()


def test_free_tiles_leave_out_walls_ents_and_blocking_things():
    world = world_of(["....#."], map={"rooms": {"west": [0, 0]}})
    for x, kind in enumerate(("doll", "crate", "apple")):
        world.spawn(kind, at=(x, 0))
    assert free_tiles(world).tolist() == [[2, 0, 0], [3, 0, 0], [5, 0, 0]]
    assert free_tiles(world, "west")[:, 0].tolist() == [2, 3]


@on_add(Position)
def watch_positions(world, entity):
    """Its presence makes everything take the general way."""


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("watcher", [False, True])
def test_the_quick_ways_leave_the_world_as_the_general_ones_do(seed, watcher):
    def play(plugins):
        dice, world, hashes = np.random.default_rng(seed), world_of(plugins=plugins), []
        scatter(world, dice, ("bug", "elf", "doll", "walker", "apple") + ("crate", "ent") * watcher, 20)
        for _ in range(30):
            some = dice.choice(list(where(world)), dice.integers(1, 5), replace=False)
            spots = dice.choice(free_tiles(world), len(some), replace=False)
            match dice.integers(5):
                case 0:
                    move(world, some, spots)
                case 1:
                    move(world, some[0], tuple(spots[0, :2].tolist()))
                case 2:
                    remove_many(world, some[:2])
                case 3:
                    spawn_many(world, "elf", spots, Energy={"level": dice.random(len(spots))}, Mood={"cheer": some})
                case 4:
                    world.step()
            if dice.random() < 0.5:
                check_index(world)
            hashes.append(world.hash())
        return hashes

    assert play([]) == play([watch_positions])


def test_two_ents_swap_and_then_stay():
    world = world_of()
    pair = [world.spawn("walker", at=at) for at in ((0, 0), (9, 4))]
    move(world, pair, [(9, 4), (0, 0)])
    world.step(5)
    assert list(where(world).values()) == [(9, 4, 0), (0, 0, 0)] and world.finished


def test_a_resting_crowd_makes_way_for_one_who_sets_out_later():
    world = world_of(["....."])
    resting = spawn_many(world, "walker", [(1, 0), (2, 0)])
    world.step(3)
    move(world, resting, [(2, 0), (3, 0)])
    world.step()
    late = world.spawn("walker", at=(0, 0), do=[{"go_to": [2, 0]}])
    world.step(4)
    assert where(world)[late] == (2, 0, 0)


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        ([(3, 3), (5, 0)], r"\[5, 0, 0\] is a wall"),
        ([(3, 3), (2, 0)], "doll-3 already stands"),
        ([(3, 3), (3, 3)], "cannot both be"),
        ([(3, 3), (4, 4)], "crate-1 blocks"),
    ],
)
def test_a_refused_move_changes_nothing(targets, cause):
    world = world_of()
    dolls = spawn_many(world, "doll", [(0, 0), (1, 0), (2, 0)])
    world.spawn("crate", at=(4, 4))
    before = world.hash()
    with pytest.raises(Refused, match=cause):
        move(world, dolls[:2], targets)
    assert world.hash() == before


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: move(w, [1], [(10, 0)]), ContentError, r"position 0.*off the map"),
        (lambda w: move(w, 1, (-1, 0)), ContentError, "off the map"),
        (lambda w: move(w, [1], [(0.5, 0)]), ContentError, "whole number"),
        (lambda w: move(w, [1, 1], [(0, 0), (1, 1)]), ValueError, "twice"),
        (lambda w: move(w, [1], [(0, 0), (1, 1)]), ValueError, "1 entities and 2 positions"),
        (lambda w: move(w, [2**32 + 1], [(0, 0)]), LookupError, "no entity"),
        (lambda w: move(w, 9, (0, 0)), LookupError, "no entity 9"),
        (lambda w: move(w, ["bug-1"], [(0, 0)]), TypeError, "world.named"),
        (lambda w: near(w, 1, -1), ValueError, "radius"),
        (lambda w: near(w, 1, 1, "bug"), TypeError, "classes of components"),
        (lambda w: space.positions(w, [7]), LookupError, "no entity 7"),
        (lambda w: layer(w, "smoke"), LookupError, "unknown layer"),
        (lambda w: spawn_many(w, "bug", [(0, 0), (5, 0)]), ContentError, "is a wall"),
        (lambda w: spawn_many(w, "doll", [(0, 0), (0, 0)]), ContentError, "already stands"),
        (lambda w: spawn_many(w, "bug", 2, Energy={"level": np.array([1, 101])}), ContentError, "at most 100"),
        (lambda w: spawn_many(w, "bug", 2, Energy={"level": np.array([1, np.nan])}), ContentError, "a number"),
        (lambda w: spawn_many(w, "bug", 2, Energy={"level": np.ones(3)}), ContentError, "shape"),
    ],
)
def test_bad_calls_are_named_and_lose_nothing(call, error, message):
    world = world_of()
    world.spawn("bug", at=(2, 2))
    with pytest.raises(error, match=message):
        call(world)
    assert where(world) == {1: (2, 2, 0)} and world.names() == ["bug-1"]


def test_a_thing_is_moved_out_of_hands_and_ents_learn_of_it_by_sight():
    world = world_of(entities={"a": {"is": "ent", "at": [0, 0], "holds": ["apple"], "wants": ["apple"]}})
    hands = world.get(world.named("a"), Inventory).items
    move(world, hands[0], (4, 4))
    assert not hands
    assert [event.tick for event in world.step(12) if event.kind == "picked_up"] == [8]


@pytest.mark.parametrize(
    "content",
    [
        {"at": (1, 2), "Energy": {"level": np.float64(2.5)}, "Mood": {"cheer": np.int32(4)}},
        {"at": [1, 2, 0], "Energy": {"level": 7}},
        {"Mood": {"notes": ["x"]}},
        {"Energy": {"level": {"uniform": [0, 9]}}},
        {"Energy": {"level": "3"}, "Mood": False},
    ],
)
def test_spawning_again_gives_what_the_reader_gives(content):
    quick, slow = world_of(), world_of()
    for _ in range(4):
        quick.spawn("elf", **content)
        slow.build(slow.prototypes.resolve(spawn_node("elf", content)))
    assert quick.hash() == slow.hash()
    assert len({id(mood.notes) for _, mood in quick.query(Mood)}) == quick.count(Mood)


def test_hooks_hear_of_each_that_comes_and_goes_in_bulk():
    heard = []
    hooks = [on_add(Energy)(lambda _, entity: heard.append(entity)), on_remove(Energy)(lambda _, e: heard.append(-e))]
    hooks[0].__name__, hooks[1].__name__ = "came", "went"
    world = world_of(plugins=hooks)
    remove_many(world, spawn_many(world, "bug", [(0, 0), (1, 1)]))
    assert heard == [1, 2, -1, -2]


FIRST_USES = {
    "get": lambda world, elf: world.get(elf, Mood).notes.append("hello"),
    "write": lambda world, elf: setattr(world.get(elf, Energy), "level", 9),
    "add": lambda world, elf: world.add(elf, Mood(cheer=-1)),
    "discard": lambda world, elf: world.discard(elf, Energy),
    "remove": lambda world, elf: world.remove(elf),
    "move": lambda world, elf: move(world, elf, (4, 4)),
    "names": lambda world, elf: (world.name_of(elf), world.named("elf-3"), world.try_named("elf-1"), world.names()),
    "spawn": lambda world, elf: (world.spawn("elf", name="elf-1"), world.spawn("elf"), world.names()),
    "query": lambda world, elf: [(each, mood.cheer, it.level) for each, mood, it in world.query(Mood, Energy)],
    "esper's query": lambda world, elf: sorted((each, mood.cheer) for each, mood in esper.get_component(Mood)),
    "esper's lookup": lambda world, elf: (esper.has_component(elf, Mood), len(esper.components_for_entity(elf))),
    "esper's removal": lambda world, elf: (esper.delete_entity(elf), world.step()),
}


@pytest.mark.parametrize("use", FIRST_USES)
def test_those_made_in_bulk_are_like_any_others_at_their_first_use(use):
    def play(plugins):
        world, numbers = world_of(plugins=plugins), np.arange(5)
        elves = spawn_many(world, "elf", [(x, 0) for x in range(5)], Energy={"level": numbers}, Mood={"cheer": numbers})
        numbers[:] = 0
        remove_many(world, [elves[1], elves[0], elves[1], 999])
        return FIRST_USES[use](world, int(elves[3])), world.hash(), world.names()

    assert play([]) == play([watch_positions])


def test_births_and_deaths_in_bulk_make_no_components(monkeypatch):
    world, named = world_of(), []
    monkeypatch.setattr(Naming, "name", lambda naming, index: named.append(index) or f"bug-{index}")
    bugs = spawn_many(world, "bug", [(0, 0)] * 50)
    move(world, bugs, space.positions(world, bugs) + np.array([1, 1, 0]))
    remove_many(world, bugs[10:])
    assert not named and world.count(Energy) == len(world.table(Energy)) == 10
    assert world.get(int(bugs[7]), Position).x == 1 and named == [7]


def test_names_of_a_batch_are_kept_apart_from_chosen_ones_and_follow_a_restore():
    world = world_of()
    chosen, start = world.spawn("bug", name="bug-2"), world.snapshot()
    spawn_many(world, "bug", 2)
    late = spawn_many(world, "bug", 2)
    with pytest.raises(ContentError, match="'bug-5' is taken"):
        world.spawn("bug", name="bug-5")
    remove_many(world, [late[0], *spawn_many(world, "bug", 1)])
    assert world.names() == ["bug-2", "bug-1", "bug-3", "bug-5"] and world.named("bug-2") == chosen
    spawn_many(world, "bug", 3)
    world.restore(start)
    assert world.names() == ["bug-2"]


def test_a_hook_that_looks_round_at_a_death_leaves_no_trace_of_the_dead():
    @on_remove(Energy)
    def mourn(world, entity):
        near(world, (1, 1), 1)

    world = world_of(plugins=[mourn])
    dying, other = (world.spawn("bug", at=(1, 1)) for _ in range(2))
    world.forget(Litter)
    world.remove(dying)
    assert near(world, (1, 1), 0) == [other]


def test_a_handle_follows_its_row_and_fails_once_that_is_gone():
    world = world_of()
    bugs = spawn_many(world, "bug", 200, Energy={"level": np.arange(200) / 2})
    first, last = world.get(bugs[0], Energy), world.get(bugs[-1], Energy)
    remove_many(world, bugs[:150])
    assert last.level == 99.5 and world.table(Energy)["level"].tolist() == (np.arange(150, 200) / 2).tolist()
    last.level = 4
    assert world.table(Energy)["level"][-1] == 4 and world.get(bugs[-1], Identity).name == "bug-200"
    with pytest.raises(LookupError, match="no longer"):
        _ = first.level


def test_the_departed_are_remembered_within_a_bound():
    world = world_of(entities={"founder": {"is": "walker", "at": [0, 0]}})
    world.step()
    world.remove(world.named("founder"))
    for number in range(MOST_DEPARTED + 50):
        world.remove(world.spawn("walker", at=(1, 1), name=f"guest {number}"))
    report = report_ents(world)
    assert len(report["ents"]) == MOST_DEPARTED + 1 and sum(report["forgotten"].values()) == 50
    world.apply(remove="founder")
    world.apply(remove="guest 50")
    with pytest.raises(ContentError, match="unknown entity"):
        world.apply(remove="guest 49")


def test_a_layer_spreads_as_the_heat_equation_says():
    world = world_of(["." * 41] * 41, layers={"smoke": {"diffuse": 0.4, "decay": 0.01}})
    layer(world, "smoke")[0, 20, 20] = 1
    world.step(15)
    smoke = layer(world, "smoke")[0]
    assert smoke.sum() == pytest.approx(0.99**15)
    assert (smoke.sum(axis=0) * np.arange(-20, 21) ** 2).sum() / smoke.sum() == pytest.approx(15 * 0.4 / 2)


def test_walls_and_shut_doors_stop_a_layer_and_stairs_carry_it(tmp_path):
    floors = {"ground": ["<.+."], "attic": [">.#."]}
    world = world_of(
        map={"floors": floors, "doors": {"gate": {"at": [2, 0, 0], "closed": True}}},
        layers={"smoke": {"diffuse": 1}, "heat": {"initial": 20}},
        timeline=[
            {"tick": 1, "set_layer": {"layer": "smoke", "at": [0, 0, 0], "add": 12}},
            {"tick": 200, "open": "gate"},
        ],
    )
    world.step(199)
    assert layer(world, "smoke")[:, 0] == pytest.approx(np.array([[3, 3, 0, 0], [3, 3, 0, 0]]))
    save(world, tmp_path / "smoky.save")
    world = load(tmp_path / "smoky.save", plugins=[Energy, Mood, Weather])
    world.step(400)
    assert layer(world, "smoke")[:, 0] == pytest.approx(np.array([[2, 2, 2, 2], [2, 2, 0, 0]]))
    assert layer(world, "heat")[1, 0].tolist() == [20, 20, 0, 20]


def test_resources_are_set_in_content():
    world = world_of(params={"rain": 0.3}, resources={"Weather": {"rain": "${rain}"}})
    assert world.resource(Weather).rain == 0.3


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"resources": {"Wether": {}}}, "did you mean Weather"),
        ({"resources": {"Weather": {"rain": 2}}}, "resources.Weather.rain: expected at most 1"),
        ({"resources": {"TileMap": {}}}, "kept by the systems"),
        ({"layers": {"smoke": {"diffuse": 2}}}, "at most 1"),
        ({"timeline": [{"tick": 1, "set_layer": {"layer": "fog", "at": [0, 0]}}]}, "unknown layer 'fog'"),
    ],
)
def test_bad_sections_are_named(more, message):
    with pytest.raises(ContentError, match=message):
        world_of(**more)


def test_a_size_gives_an_open_field():
    tilemap = load({"map": {"size": [3, 2]}}).resource(TileMap)
    assert tilemap.by_floor(tilemap.tiles["terrain"]).tolist() == [[[1, 1, 1], [1, 1, 1]]]
