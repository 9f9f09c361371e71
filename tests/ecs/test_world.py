import gc
import weakref
from collections import deque
from enum import Enum

import esper
import numpy as np
import pytest
from stories import Story, walker

from entworld.components import Position
from entworld.ecs import ContentError, Phase, World, component, field, on_event, resource, system


@component
class Tally:
    acts: int = 0


@component(columnar=True)
class Heat:
    level: float = 0.0
    history: np.ndarray = field(default=0, dtype=np.int32, shape=(2,))


@component(columnar=True)
class Mass:
    kilograms: int = 1


def test_queries_come_in_entity_order_also_after_a_restore():
    world = World()
    entities = [world.create() for _ in range(200)]
    for entity in reversed(entities[::7]):
        world.add(entity, Tally(entity), Heat(entity))
    snapshot = world.snapshot()
    world.remove(entities[0])
    world.restore(snapshot)
    assert [(entity, tally.acts, heat.level) for entity, tally, heat in world.query(Tally, Heat)] == [
        (entity, entity, entity) for entity in entities[::7]
    ]


def test_a_handle_follows_its_row_and_raises_once_its_entity_is_gone():
    world = World()
    first, second = world.create(Heat(1)), world.create(Heat(2))
    handle = world.get(second, Heat)
    for _ in range(100):
        world.create(Heat())
    world.remove(first)
    handle.level += 5
    assert world.table(Heat)["level"][0] == 7
    with pytest.raises(ValueError, match="read-only"):
        handle.history[0] = 1
    world.remove(second)
    with pytest.raises(LookupError, match="no longer"):
        _ = handle.level


def test_rows_are_aligned():
    world = World()
    for number in range(12):
        world.create(*([Heat(number)] if number % 2 == 0 else []), *([Mass(number)] if number % 3 == 0 else []))
    heats, masses = world.rows(Heat, Mass)
    assert world.table(Heat)["level"][heats].tolist() == world.table(Mass)["kilograms"][masses].tolist() == [0, 6]


def test_a_position_is_read_only():
    world = Story("S.", entities={"a": walker("S")}).world
    with pytest.raises(AttributeError, match=r"world\.apply"):
        world.get(world.named("a"), Position).x = 1


def test_removal_during_a_loop():
    @system(Phase.DECIDE)
    def feud(world):
        for entity, tally in world.query(Tally):
            tally.acts += 1
            world.emit("acted", entity)
            victims = {"1": [2], "3": [2, 3]}.get(world.name_of(entity), [])
            for victim in victims:
                world.remove(ids[victim])

    story = Story("....", entities={str(n): walker([n - 1, 0], Tally={}) for n in (1, 2, 3, 4)}, plugins=[Tally, feud])
    ids = {n: story.world.named(str(n)) for n in (1, 2, 3, 4)}
    story.step().world.apply(remove="2")
    story.step()
    assert [event.who for event in story.happened("acted")] == ["1", "3", "4", "1", "4"]
    story.world.spawn("crate", at=(1, 0))


def noting(name, phase=Phase.DECIDE, **order):
    return system(phase, name=name, **order)(lambda world: world.emit(name))


def order_of(*systems, **options):
    return [event.kind for event in World(systems, **options).step()]


def test_order_is_by_phase_then_by_constraint_then_as_listed():
    systems = noting("a"), noting("b"), noting("c", before="b"), noting("d", Phase.SENSE), noting("e", after="d")
    assert order_of(*systems) == ["d", "a", "c", "b", "e"]


def test_a_system_is_switched_off_or_replaced_and_its_place_stays():
    systems = noting("a", after="b"), noting("b"), noting("c")
    assert order_of(*systems, overrides={"plugins:b": None}) == ["a", "c"]
    assert order_of(*systems, noting("new", Phase.SETTLE, replaces="b")) == ["new", "a", "c"]


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ([noting("a", after="bb"), noting("b")], "did you mean b"),
        ([noting("a", after="b"), noting("b", after="a")], "a -> plugins:b -> plugins:a"),
        ([noting("a", Phase.SENSE, after="b"), noting("b")], "cannot run before"),
    ],
)
def test_a_bad_order_is_an_error(systems, message):
    with pytest.raises(ContentError, match=message):
        World(systems)


def test_a_system_is_skipped_while_what_it_needs_is_absent_and_is_timed():
    world = World([noting("warm", needs=[Heat])])
    assert (world.step(), world.timings()) == ([], {"plugins:warm": 0.0})
    world.create(Heat())
    assert len(world.step()) == 1
    assert world.timings()["plugins:warm"] > 0


def test_events_are_handled_in_order_before_the_next_system():
    echo = on_event("a")(lambda world, event: world.emit("echo", of=event.kind))
    world, heard = World([noting("a"), noting("b"), echo]), []
    world.on("echo", heard.append)
    assert [event.kind for event in world.step()] == ["a", "echo", "b"]
    assert [(event.tick, event.of) for event in heard] == [(1, "a")]


@pytest.mark.parametrize("immediate", [False, True])
def test_a_plain_esper_processor_works_unchanged(immediate):
    class Reaper(esper.Processor):
        def process(self):
            for entity, (tally, position) in esper.get_components(Tally, Position):
                tally.acts += 1
                if position.x == 1:
                    esper.delete_entity(entity, immediate)

    entities = {"a": walker([0, 0], Tally={}), "b": walker([1, 0], Tally={})}
    story, other = (Story("..", entities=entities, plugins=[Tally, Reaper]) for _ in range(2))
    story.step(), other.step(), story.step()
    assert [tally.acts for _, tally in story.world.query(Tally)] == [2]
    assert story.frames[-1]["ents"] == {"a": [0, 0, 0]}


class Colour(Enum):
    RED = "red"


@resource
class Notes:
    anything: object = None


def test_a_snapshot_shares_nothing_with_its_world():
    def data():
        return {"list": [1, (2.5, None)], "set": {3, "x"}, "queue": deque([4], 2), "colour": Colour.RED}

    world = World([Notes])
    world.resource(Notes).anything = [data(), np.arange(3)]
    before, snapshot = world.hash(), world.snapshot()
    for _ in range(2):
        world.resource(Notes).anything[0]["list"].append(0)
        world.resource(Notes).anything[1] += 1
        assert world.hash() != before
        world.restore(snapshot)
        assert world.hash() == before
    assert world.resource(Notes).anything[0] == data()


def test_state_that_is_not_data_is_refused_by_name():
    world = World([Notes])
    world.resource(Notes).anything = (number for number in range(3))
    with pytest.raises(TypeError, match="in Notes: a generator"):
        world.snapshot()


def test_the_hash_covers_columns_plain_fields_dice_and_pending_actions():
    world = Story("S.", entities={"a": walker("S", Tally={}, Heat={})}, plugins=[Tally, Heat]).world
    a, hashes = world.named("a"), [world.hash()]
    for change in (
        lambda: setattr(world.get(a, Heat), "level", 1.0),
        lambda: setattr(world.get(a, Tally), "acts", 1),
        lambda: world.random("mine").random(),
        lambda: world.apply(remove="a"),
    ):
        change()
        hashes.append(world.hash())
    assert len(set(hashes)) == 5


def test_streams_are_seeded_independent_and_restored():
    world, twin = World(seed=3), World(seed=3)
    twin.random("other").random()
    assert world.random("a").random() == twin.random("a").random() != World(seed=4).random("a").random()
    snapshot, draws = world.snapshot(), (world.random("a").random(), world.random("b").random())
    world.restore(snapshot)
    assert (world.random("a").random(), world.random("b").random()) == draws


def test_a_dropped_world_is_freed_with_its_esper_context():
    gc.collect()
    contexts = len(esper.list_worlds())
    world = Story("S.G", entities={"a": walker("S", {"go_to": "G"})}).step().world
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert (reference(), len(esper.list_worlds())) == (None, contexts)
