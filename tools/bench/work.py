"""Settlers who take jobs from a long board, against Mesa, and with ten times the jobs."""

import numpy as np

from ...content import load
from ...ecs import World
from ..embedding import warm_up
from . import grounds
from .crowds import compare_with_mesa, mesa_rate
from .results import Finding, Settings, check, timed

PITCH = 12
TILES_FOR_EACH = 140
"""A room for each settler, which leaves a tile for each of 50 logs."""


def settlement(settlers: int, jobs: int) -> World:
    """Rooms of 11 by 11 with logs strewn about. Each quarter of 4 by 4 rooms has a stockpile in its middle."""
    dice = np.random.default_rng(0)
    side = int(np.ceil((settlers * TILES_FOR_EACH) ** 0.5 / PITCH)) * PITCH + 1
    drawing = np.where(grounds.rooms(side, dice, PITCH), ".", "#")
    on_wall = (np.arange(side) % PITCH == 0)[:, None] | (np.arange(side) % PITCH == 0)
    drawing[on_wall & (drawing == ".")] = "+"
    is_free, middles = ~on_wall, range(min(2 * PITCH, side - 1 - PITCH) + 4, side, 4 * PITCH)
    areas = {f"pile_{x}_{y}": [[x, y], [x + 4, y + 4]] for x in middles for y in middles}
    for (left, top), (right, bottom) in areas.values():
        is_free[top : bottom + 1, left : right + 1] = False
    spots = dice.permutation(np.argwhere(is_free))
    drawing[tuple(spots[:settlers].T)], drawing[tuple(spots[settlers : settlers + jobs].T)] = "s", "l"
    floors, stockpiles = {"ground": ["".join(row) for row in drawing.tolist()]}, list(areas)
    haul = {"for_each": {"is": "log", "outside": stockpiles}, "do": [{"deliver": {"what": "$it", "to": stockpiles}}]}
    settler = {"is": "ent", "behaviours": {"shift": {"do": ["work"]}}}
    return load(
        {
            "map": {"legend": {"s": "settler", "l": "log"}, "floors": floors, "areas": areas},
            "prototypes": {"log": {"is": "item"}, "settler": settler},
            "jobs": {"haul": haul},
        }
    )


def _seconds_of_work(settlers: int, jobs: int, ticks: int) -> tuple[float, int]:
    world, done = settlement(settlers, jobs), list[object]()
    world.on("job_done", done.append)
    seconds = timed(lambda: [world.step() and None for _ in range(ticks)])[0]
    check(len(done) >= settlers, f"{settlers} settlers did only {len(done)} jobs")
    return seconds, len(done)


def run(settings: Settings) -> list[Finding]:
    settlers, jobs, ticks = (16, 80, 100) if settings.quick else (2000, 10_000, 200)
    work = f"{settlers:,} settlers with {jobs:,} open jobs, ticks 1 to {ticks}"
    rate, to_mesa = Finding(work, "agent-steps a second"), Finding(work, "times Mesa", at_least=0.5)
    growth = Finding("Ten times the jobs", "times the time a tick", at_most=2)
    warm_up(settlement(16, 80))
    for _ in range(settings.repeats):
        mesa_before = mesa_rate(10_000)
        seconds, done = _seconds_of_work(settlers, jobs, ticks)
        rate.samples.append(settlers * ticks / seconds)
        compare_with_mesa(to_mesa, rate.samples[-1], mesa_before, mesa_rate(10_000))
        longer, done_of_more = _seconds_of_work(settlers, 10 * jobs, ticks)
        growth.samples.append(longer / seconds)
        rate.note, growth.note = f"{done:,} jobs done", f"{done_of_more:,} jobs done"
    return [rate, to_mesa, growth]
