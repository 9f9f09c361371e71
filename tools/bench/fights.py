"""A town of ents with cones, ears and weapons, against Mesa's random walk."""

from collections import Counter
from statistics import mean

import numpy as np

from ...components import Mover
from ...content import load
from ...ecs import World
from ..embedding import warm_up
from . import grounds
from .crowds import mesa_rate
from .results import Finding, Settings, check, missing, timed

ENEMY = {"hostile": True}
GUARD = {
    "is": "ent",
    "Sight": {"radius": 8, "cone": 90},
    "Hearing": {},
    "Noisy": {"steps": 3},
    "Health": {"points": 100},
    "Armed": {
        "weapons": {
            "sword": {"damage": 10, "best": [0, 1], "reach": 1.9, "melee": True, "noise": 6},
            "bow": {"damage": 4, "best": [2, 4], "reach": 6},
        }
    },
    "behaviours": {
        "fight": {"when": {"sees": ENEMY}, "priority": 80, "do": [{"attack": ENEMY}]},
        "check": {"when": {"hears": {}}, "do": ["investigate"]},
    },
}


def garrison(ents: int, *, mixed: bool, armed: bool = True) -> World:
    """Rooms of 11 by 11 with two guards each, who patrol their quarter.

    Two hostile factions hold a half of the town each, or if `mixed` are strewn over all of it. Unless `armed`, they
    are plain ents.
    """
    dice, pitch = np.random.default_rng(0), 12
    side = int(np.ceil((ents / 2) ** 0.5)) * pitch + 1
    drawing = np.where(grounds.rooms(side, dice, pitch), ".", "#")
    on_wall = (np.arange(side) % pitch == 0)[:, None] | (np.arange(side) % pitch == 0)
    drawing[on_wall & (drawing == ".")] = "+"
    is_floor, entities = (drawing == ".").T, {}
    for number, at in enumerate(dice.permutation(np.argwhere(is_floor))[:ents].tolist()):
        corner = np.maximum(np.array(at) - 4 * pitch + 1, 0)
        quarter = np.argwhere(is_floor[corner[0] : at[0] + 4 * pitch, corner[1] : at[1] + 4 * pitch]) + corner
        rounds = {"round": {"do": [{"patrol": dice.choice(quarter, 3).tolist()}]}}
        faction = ("west", "east")[number % 2 if mixed else 2 * at[0] >= side]
        entities[str(number)] = {"is": "guard", "at": at, "behaviours": rounds} | (
            {"faction": faction} if armed else {}
        )
    tiles = {"floors": {"ground": ["".join(row) for row in drawing.tolist()]}}
    factions = {"west": {"hostile": "east"}, "east": {}}
    return load(
        {
            "map": tiles,
            "factions": factions,
            "prototypes": {"guard": GUARD if armed else {"is": "ent"}},
            "entities": entities,
        }
    )


def _play(ents: int, ticks: int, *, mixed: bool, armed: bool = True) -> tuple[float, int]:
    """Steps of living ents a second, and how many died."""
    world, happened = garrison(ents, mixed=mixed, armed=armed), Counter[str]()

    def live() -> int:
        steps = 0
        for _ in range(ticks):
            steps += world.count(Mover)
            happened.update(event.kind for event in world.step())
        return steps

    seconds, steps = timed(live)
    check(all(happened[kind] for kind in ("heard", "spotted", "hit", "died")) == armed, "the guards did not fight")
    return steps / seconds, happened["died"]


def run(settings: Settings) -> list[Finding]:
    ents, ticks = (40, 80) if settings.quick else (2000, 300)
    warm_up(garrison(40, mixed=True))
    _play(40, 80, mixed=True)
    findings = []
    for mixed, armed, who in (
        (False, True, "with cones, ears and weapons, fighting along a front"),
        (True, True, "with cones, ears and weapons, fighting all over the town"),
        (False, False, "on the same rounds with none of those"),
    ):
        work = f"{ents:,} ents {who}, ticks 1 to {ticks}"
        rate, to_mesa = (
            Finding(work, "agent-steps a second"),
            Finding(work, "times Mesa", at_least=0.5 if armed else None),
        )
        for _ in range(settings.repeats):
            before = mesa_rate(10_000)
            sample, dead = _play(ents, ticks, mixed=mixed, armed=armed)
            after = mesa_rate(10_000)
            rate.samples.append(sample)
            rate.note = f"{dead:,} die"
            if before and after:
                to_mesa.samples.append(sample / mean((before, after)))
            else:
                to_mesa.note = missing("Mesa")
        findings += [rate, to_mesa]
    return findings
