"""Worlds that are dropped leave nothing behind, and a run does not grow. SOAK makes both that many times as long."""

import gc
import os
import sys
import weakref

import esper
import pytest
from growth import crowd

from entworld.content import load
from entworld.systems.navigation import navigator

SOAK = int(os.environ.get("SOAK", "1"))
ROOM = {
    "map": {"floors": {"ground": "..+.."}},
    "entities": {"a": {"is": "ent", "at": [0, 0], "do": [{"go_to": [4, 0]}]}},
}


def blocks_in_use():
    """Python's own, which counts every array's header and every object."""
    gc.collect()
    return sys.getallocatedblocks()


def test_a_thousand_worlds_leave_nothing_behind():
    def make_and_drop(count):
        for seed in range(count):
            world = load("thirteen_roads" if seed % 100 == 0 else ROOM, seed=seed)
            world.step(2)
            world.restore(world.snapshot())
        return weakref.ref(world)

    make_and_drop(100)
    blocks, contexts = blocks_in_use(), len(esper.list_worlds())
    last = make_and_drop(1000 * SOAK)
    assert blocks_in_use() - blocks < 500  # so not even one for each world
    assert last() is None and len(esper.list_worlds()) <= contexts


def wanderers():
    scenario = crowd(30)
    scenario["entities"]["guest"] |= {"is": "walker", "do": [{"repeat": ["wander"]}]}
    return scenario


@pytest.mark.parametrize("source", ["house", "siege", wanderers()], ids=["house", "siege", "crowd"])
def test_a_long_run_does_not_grow(source, monkeypatch):
    monkeypatch.setattr(navigator, "_MARGIN", 0)  # or the cache of routes would still be filling when the test ends
    world, ticks = load(source), 1200 * SOAK
    for _ in range(ticks):  # so that its caches fill
        world.step()
    blocks = blocks_in_use()
    for _ in range(ticks):
        world.step()
    assert blocks_in_use() - blocks < ticks  # so not even one for each
