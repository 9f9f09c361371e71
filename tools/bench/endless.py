"""Crowds with endless goals: how many they reach in a tick, beside published figures."""

from statistics import mean

import numpy as np

from ...components import Mover, TileMap
from ...content import load
from ...ecs import World, field
from ...systems.brain import Actor, Behaviour, Outcome, behaviour
from . import grounds
from .grounds import Ground
from .results import Finding, Settings, check

TICKS, LONG_RUN, SEEDS = 1000, 10_000, 5
# Zhang et al., Guidance Graph Optimization (2024), table 3: agents, then alternating lanes and the best found.
PUBLISHED = {
    "random-32-32-20": (400, 6.84, 7.78),
    "empty-48-48": (1000, 23.84, 25.98),
    "room-64-64-8": (1500, 2.75, 3.13),
    "den312d": (1200, 4.16, 4.98),
}


def _free_tiles(world: World) -> list[int]:
    tilemap = world.resource(TileMap)
    return np.flatnonzero(tilemap.room == np.argmax(tilemap.room_sizes)).tolist()


@behaviour
class Roam(Behaviour):
    """Walk to one tile after another, each drawn evenly from all the others."""

    has_set_out: bool = field(default=False, internal=True)

    def start(self, me: Actor) -> Outcome:
        if self.has_set_out:
            me.emit("reached")
        self.has_set_out, tiles, goal = True, me.world.cache(_free_tiles), me.tile
        while goal == me.tile:
            goal = tiles[int(me.random.random() * len(tiles))]
        return me.walk(goal, then=self.start)


def goals_a_tick(ground: Ground, agents: int, seed: int, ticks: int = TICKS) -> list[float]:
    """In each thousand ticks."""
    starts = [start for start, _ in grounds.with_trips(ground.name, ground.is_open, agents, seed).trips]
    walkers = {str(number): {"is": "walker", "at": start, "do": ["roam"]} for number, start in enumerate(starts)}
    world, rates = ground.world(walkers, seed, plugins=[Roam]), []
    for _ in range(0, ticks, TICKS):
        kinds = [event.kind for _ in range(min(ticks, TICKS)) for event in world.step()]
        check("failed" not in kinds, f"{kinds.count('failed')} of {world.count(Mover)} on {ground.name} failed")
        rates.append(kinds.count("reached") / min(ticks, TICKS))
    return rates


def public_ground(settings: Settings, name: str) -> Ground | None:
    if settings.maps is None or (path := next(settings.maps.rglob(f"{name}.map"), None)) is None:
        return None
    tilemap = load(path).resource(TileMap)
    return Ground(name, tilemap.by_floor(tilemap.drawn)[0], [])


def run(settings: Settings) -> list[Finding]:
    if settings.quick:
        rates = goals_a_tick(Ground("hall", np.ones((10, 10), np.bool_), []), 40, 0, 50)
        return [Finding("Endless goals, 40 in a small hall", "goals a tick", rates)]
    findings = []
    for name, (agents, lanes, best) in PUBLISHED.items():
        findings.append(Finding(f"Endless goals, {agents:,} on {name}", "goals a tick", at_least=lanes))
        ground = public_ground(settings, name)
        findings[-1].note = f"the best published is {best}" if ground else "give the public maps with --maps"
        findings[-1].samples = [goals_a_tick(ground, agents, seed)[0] for seed in range(SEEDS)] if ground else []
    for name, agents in ({name: each[0] for name, each in PUBLISHED.items()} | {"maze-32-32-4": 400}).items():
        if ground := public_ground(settings, name):
            rates = goals_a_tick(ground, agents, 0, LONG_RUN)
            work = f"The worst thousand of {LONG_RUN:,} ticks on {name}"
            findings.append(Finding(work, "of the mean", [min(rates) / mean(rates)], at_least=0.9))
    return findings
