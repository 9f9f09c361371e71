"""Memories share one baseline and are corrected lazily. A full copy of the map for each ent must agree with them."""

import random

import numpy as np
import pytest
from buildings import building
from stories import Story, ent

from entworld.components.matches import Match
from entworld.components.motion import Destination
from entworld.components.senses import Memory
from entworld.components.tilemap import TILE, TileMap
from entworld.ecs import Phase, system
from entworld.systems.navigation.beliefs import traits_of, view_of
from entworld.systems.navigation.guides import cost_in_view
from entworld.systems.navigation.navigator import navigator_of
from entworld.systems.perception.queries import believed_glimpse, believed_things, mistaken_tiles, tiles_in_view
from entworld.systems.terrain.editing import glimpse
from entworld.systems.terrain.geometry import TICKS, entries_for
from entworld.systems.terrain.litter import things_on


def whole_map(world):
    return [glimpse(world, tile) for tile in range(len(world.resource(TileMap).tiles))]


def check(world, entity, believed):
    memory, navigator = world.get(entity, Memory), navigator_of(world)
    assert [believed_glimpse(world, memory, tile) for tile in range(len(believed))] == believed
    wrong = {tile: seen for tile, (seen, true) in enumerate(zip(believed, whole_map(world))) if seen != true}
    assert mistaken_tiles(world, entity) == wrong
    apples = [(t, thing) for t, seen in enumerate(believed) for thing in seen.things if "apple" in thing.identity.name]
    assert believed_things(world, entity, Match("base:apple")) == apples
    states, view = np.array([seen.state for seen in believed]).view(TILE), view_of(world, navigator, entity)
    costs = entries_for(states, traits_of(world, entity).ticks_per_thing) & TICKS
    shut = world.get(entity, Destination).avoided
    planned_on = [cost_in_view(navigator.atlas, view, tile) for tile in range(len(believed))]
    assert planned_on == [0 if tile in shut else cost for tile, cost in enumerate(costs.tolist())]
    return len(wrong)


@pytest.mark.parametrize("seed", [0, 1, 2, 54, 101, 108])
def test_beliefs_are_what_was_last_seen(seed):
    rng, copies = random.Random(seed), {}

    @system(Phase.SENSE, after="perception")
    def copy_what_is_in_view(world):
        for entity, believed in copies.items():
            for tile in tiles_in_view(world, entity).tolist():
                believed[tile] = glimpse(world, tile)

    floors, stairs = building(rng, floors=2)
    tiles = Story(*floors, map={"stairs": stairs}).plan.open_tiles()
    spots = rng.sample(tiles, 6)

    def resident(at, radius):
        return ent(at, {"patrol": rng.sample(tiles, 3)}, wants=["apple"], Sight={"radius": radius})

    entities = {name: resident(spots.pop(), radius) for name, radius in (("a", 0), ("b", 0), ("c", 3))}
    entities |= {f"apple{number}": {"is": "apple", "at": at} for number, at in enumerate(spots)}
    world = Story(*floors, map={"stairs": stairs}, entities=entities, plugins=[copy_what_is_in_view]).world
    copies |= {entity: whole_map(world) for entity, _ in world.query(Memory)}
    tilemap, mistakes = world.resource(TileMap), 0
    for tick in range(60):
        at, anywhere = rng.choice(tiles), (rng.randrange(tilemap.width), rng.randrange(tilemap.height), 0)
        changes = [
            *({"spawn": {"is": thing, "at": at}} for thing in ("apple", "crate", "flute")),
            *({"set_tile": {"at": anywhere, "to": symbol}} for symbol in "..#+"),
            {"place": {"who": rng.choice("abc"), "at": at}},
        ]
        world.apply(**rng.choice(changes))
        world.step()
        if tick == 30:
            free = next(at for at in tiles if is_free(world, at))
            copies[world.spawn("ent", at=free, do=[{"patrol": rng.sample(tiles, 2)}])] = whole_map(world)
        if tick % 17 == 16:
            world.restore(world.snapshot())
        if tick % 3 == 0:
            mistakes += sum(check(world, entity, believed) for entity, believed in copies.items())
    assert mistakes > 20


def is_free(world, at):
    tilemap = world.resource(TileMap)
    tile = tilemap.tile_at(*at)
    return tilemap.tiles["terrain"][tile] and not (tilemap.occupant[tile] or things_on(world, tile))
