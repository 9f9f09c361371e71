"""A layout that was mended tile by tile must equal one made from nothing."""

import dataclasses

import numpy as np
import pytest

from entworld.components import TileMap
from entworld.components.tilemap import Terrain, TileSpec
from entworld.content import load
from entworld.systems.navigation import layout, navigator, repairs
from entworld.systems.navigation.views import Traits
from entworld.systems.terrain import editing

SIDE = 40


def scattered_world(dice, walls, moves):
    floors = {
        name: ["".join(row) for row in dice.choice(list(".#+"), (SIDE, SIDE), p=[0.99 - walls, walls, 0.01])]
        for name in ("low", "high")
    }
    floors["low"][0], floors["high"][0] = "<" + floors["low"][0][1:], ">" + floors["high"][0][1:]
    return load({"map": {"floors": floors, "moves": moves}})


def fields_in(navigation, view):
    views, clusters = navigation.views, navigation.layout.clusters
    sizes = clusters["size"] * (1 + clusters["exits"]) + clusters["exits"] ** 2
    return [views.blocks[start : start + size].tolist() for start, size in zip(views.rows[view], sizes)]


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize(("seed", "walls"), [(0, 0.1), (1, 0.3), (2, 0.34), (3, 0.5)])
def test_a_mended_layout_and_its_fields_equal_new_ones(seed, walls, moves, monkeypatch):
    dice, mended = np.random.default_rng(seed), []
    world = scattered_world(dice, walls, moves)
    tilemap = world.resource(TileMap)

    def noting(tilemap, old, tile):
        repair = repairs.take_in_varied(tilemap, old, tile)
        mended.append(bool(repair and repair[1]) and ("split" if tilemap.drawn[tile] else "dug"))
        return repair

    monkeypatch.setattr(navigator, "take_in_varied", noting)
    monkeypatch.setattr(editing, "MOST_EDITS_LISTED", 20)
    for _ in range(60):
        navigator.navigator_of(world).views.true_view(Traits())
        for _ in range(dice.integers(1, 4)):
            kind = Terrain(dice.choice([Terrain.WALL, Terrain.FLOOR, Terrain.DOOR], p=[0.35, 0.6, 0.05]))
            editing.set_terrain(world, tilemap.tile_at(*dice.integers(SIDE, size=2).tolist()), TileSpec(kind))
        kept, new = navigator.navigator_of(world).layout, layout.lay_out(tilemap)
        for part in dataclasses.fields(new):
            assert np.array_equal(getattr(kept, part.name), getattr(new, part.name)), part.name
    kept, new = navigator.navigator_of(world), navigator.Navigator(world)
    assert fields_in(kept, kept.views.true_view(Traits())) == fields_in(new, new.views.true_view(Traits()))
    assert "dug" in mended
    assert walls > 0.3 or "split" in mended
