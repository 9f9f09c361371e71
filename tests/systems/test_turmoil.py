"""Random orders, spawns, removals and map edits, with the referee watching and a twin that keeps losing its caches."""

import random

import pytest
from buildings import building, open_ground
from stories import Story

from entworld.components import Inventory, Item, Position, TileMap
from entworld.components.reservations import Reservations
from entworld.components.things import Held
from entworld.systems.terrain.litter import things_on

KINDS = [
    {"is": "walker"},
    {"is": "ent", "wants": ["flute", {"is": "apple", "count": 2}]},
    {"is": "ent", "Planner": {"precision": "remembered"}, "holds": ["key"]},
    {"is": "ent", "Planner": {"precision": "estimate"}, "Inventory": {"capacity": 1}},
    {"is": "ent", "Sight": {"radius": 3}, "Mover": {"speed": 0.6}},
    {"is": "ent", "knows": [], "Mover": {"team": 1}},
    {
        "is": "ent",
        "Mover": {"team": 2},
        "behaviours": {"shy": {"when": {"sees": "walker"}, "do": [{"flee": "walker"}]}},
    },
]
THINGS = ["crate", "crate", "apple", "flute", "key", {"is": "chest", "holds": ["apple"]}]


def some_step(rng, tiles, names):
    tile, other = rng.choice(tiles), rng.choice(names)
    return rng.choice(
        [
            *({"go_to": tile}, {"go_to": tile}, {"go_near": tile}, {"wait": 3}, {"patrol": [tile, rng.choice(tiles)]}),
            *(
                {"pursue": other},
                {"follow": {"who": other, "ticks": 15}},
                {"pursue": {"is": "walker"}},
                "tour",
                "wander",
            ),
            *({"fetch": "apple"}, {"use": "apple"}, {"deliver": {"what": "crate", "to": tile}}, "put_down"),
            {"deliver": {"what": "flute", "into": other}},
        ]
    )


def some_action(rng, story, tiles, ents):
    tile, thing = rng.choice(tiles), rng.choice(THINGS)
    door = {"tile": "door", "locked": True, "key": "key"}
    return rng.choice(
        [
            *[{"order": {"who": rng.choice(ents), "do": [some_step(rng, tiles, ents) for _ in range(2)]}}] * 5,
            *[{"spawn": {**(thing if isinstance(thing, dict) else {"is": thing}), "at": tile}}] * 2,
            {"spawn": {**rng.choice(KINDS), "at": tile, "do": [some_step(rng, tiles, ents)]}},
            {"remove": rng.choice(story.world.names())},
            {"place": {"who": rng.choice(story.world.names()), "at": tile}},
            {"set_tile": {"at": rng.choice(sorted(story.plan.tiles)), "to": rng.choice([".", "~", "+", "#", door])}},
        ]
    )


def check_bookkeeping(world):
    tilemap = world.resource(TileMap)
    for thing, _ in world.query(Item):
        held, position = world.try_get(thing, Held), world.try_get(thing, Position)
        assert (held is None) != (position is None)
        assert thing in (world.get(held.by, Inventory).items if held else things_on(world, position.tile))
    standing = tilemap.occupant > 0
    assert not (tilemap.tiles["clutter"][standing].any() or tilemap.tiles["fixed"][standing].any())
    assert tilemap.tiles["terrain"][standing].all()
    assert all(world.exists(each.ent) for line in world.resource(Reservations).lines.values() for each in line)


@pytest.mark.parametrize("seed", range(6))
def test_turmoil(seed):
    rng = random.Random(seed)
    floors, stairs = building(rng, floors=2, across=3, down=2) if seed % 3 else open_ground(rng, 45, 34)
    tiles = Story(*floors, map={"stairs": stairs}).plan.open_tiles()
    entities = {f"e{n}": {**KINDS[n % len(KINDS)], "at": at} for n, at in enumerate(rng.sample(tiles, 14))}
    story, twin = (Story(*floors, map={"stairs": stairs}, entities=entities, seed=seed) for _ in range(2))
    story.plan.solid = ""  # the map keeps changing, so `check_bookkeeping` looks at what ents stand on
    for tick in range(250):
        if tick % 7 == 0:
            twin.world.restore(story.world.snapshot())
        action = some_action(rng, story, tiles, list(entities))
        story.world.apply(**action), twin.world.apply(**action)
        before = len(story.events)
        assert twin.world.step() == story.step().events[before:]
        check_bookkeeping(story.world)
        if tick % 7 == 6:
            assert twin.world.hash() == story.world.hash()
