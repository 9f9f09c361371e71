"""Whole ticks: a crowd of walkers, a town of full ents, and ten times the crowd, against Mesa and plain esper."""

import random
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

import esper
import numpy as np

from ...components import Mover, Position
from ...content import load
from ...ecs import World
from ..embedding import warm_up
from ..parallel.executor import processes
from . import grounds
from .grounds import Ground
from .oracle import shortest_lengths
from .results import Finding, Settings, check, missing, peer, timed

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
MOST_TICKS = 20_000
SEEDS = 5
BUSY_TICKS = 100  # in the large warehouse, nearly all walkers are on their way for so long
LARGE_WAREHOUSE = ("warehouse-20-40-10-2-2", "warehouse-20-40-10-2-2-10000agents-1.scen", 10_000, 2.34)
# Sum of costs over its lower bound for the C++ PIBT with swap of Kei18/lacam3, on the first rows of each file.
REFERENCE_COSTS = [
    (name, f"{name}-random-1.scen", agents, cost)
    for name, costs in {
        "random-32-32-10": {100: 1.40, 400: 2.15},
        "room-64-64-8": {100: 1.31, 400: 2.33},
        "warehouse-10-20-10-2-1": {100: 1.29, 400: 1.87},
        "den520d": {100: 1.02, 1000: 1.35},
    }.items()
    for agents, cost in costs.items()
] + [LARGE_WAREHOUSE]


@dataclass(frozen=True)
class Journey:
    agent_steps: int
    """Walkers times ticks, so it counts those that are already home."""
    seconds: float
    sum_of_costs: int
    busy_steps: int
    """In the first BUSY_TICKS, and of each walker only up to its last arrival."""
    busy_seconds: float


def walkers_on(ground: Ground, agents: int, seed: int = 0) -> World:
    trips = enumerate(ground.trips[:agents])
    return ground.world({str(n): {"is": "walker", "at": at, "do": [{"go_to": goal}]} for n, (at, goal) in trips}, seed)


def walk_home(ground: Ground, agents: int, seed: int = 0) -> Journey:
    """Run walkers until all are home. An agent's cost is the tick of its last arrival."""
    trips, world = ground.trips[:agents], walkers_on(ground, agents, seed)
    goal_x, goal_y = np.array([goal for _, goal in trips]).T
    costs, seconds = np.zeros(len(trips), np.int64), list[float]()
    while True:
        positions = world.table(Position)
        away = (positions["x"] != goal_x) | (positions["y"] != goal_y)
        costs[away] = world.tick + 1
        start = time.process_time()
        if world.finished or world.tick == MOST_TICKS:
            check(not away.any(), f"{away.sum()} of {agents} walkers on {ground.name} did not get home")
            busy = int(np.minimum(costs, BUSY_TICKS).sum()), sum(seconds[:BUSY_TICKS])
            return Journey(len(trips) * world.tick, sum(seconds), int(costs.sum()), *busy)
        world.step()
        seconds.append(time.process_time() - start)


def mesa_rate(agents: int, ticks: int = 30) -> float | None:
    """Agent-steps a second of a random walk on a SingleGrid."""
    if (mesa := peer("mesa")) is None:
        return None
    model = mesa.Model(seed=0)
    grid = mesa.space.SingleGrid(340, 164, torus=False)

    def step(agent: Any) -> None:
        (x, y), (dx, dy) = agent.pos, model.random.choice(SIDES)
        if not grid.out_of_bounds(to := (x + dx, y + dy)) and grid.is_cell_empty(to):
            grid.move_agent(agent, to)

    for cell in random.Random(0).sample(range(340 * 164), agents):
        grid.place_agent(mesa.Agent(model), divmod(cell, 164))
    return agents * ticks / timed(lambda: [model.agents.do(step) for _ in range(ticks)])[0]


def esper_rate(agents: int, ticks: int = 30) -> float:
    """The same walk in plain esper, with a bytearray for occupancy."""

    @dataclass(slots=True)
    class Cell:
        x: int
        y: int

    dice, taken = random.Random(0), bytearray(340 * 164)
    esper.switch_world("random walk")
    for cell in dice.sample(range(len(taken)), agents):
        taken[cell] = 1
        esper.create_entity(Cell(*divmod(cell, 164)))

    def walk() -> None:
        for _ in range(ticks):
            for _entity, at in esper.get_component(Cell):
                dx, dy = dice.choice(SIDES)
                x, y = at.x + dx, at.y + dy
                if 0 <= x < 340 and 0 <= y < 164 and not taken[x * 164 + y]:
                    taken[at.x * 164 + at.y], taken[x * 164 + y], at.x, at.y = 0, 1, x, y

    seconds = timed(walk)[0]
    esper.switch_world("default")
    esper.delete_world("random walk")
    return agents * ticks / seconds


def town(ents: int) -> World:
    """Rooms of 11 by 11 with two residents each, who patrol their quarter, want things, and eat when hungry."""
    dice, pitch = np.random.default_rng(0), 12
    cells = int(np.ceil((ents / 2) ** 0.5))
    side = cells * pitch + 1
    drawing = np.where(grounds.rooms(side, dice, pitch), ".", "#")
    on_wall = (np.arange(side) % pitch == 0)[:, None] | (np.arange(side) % pitch == 0)
    drawing[on_wall & (drawing == ".")] = "+"
    spots = dice.permutation(np.argwhere((drawing == ".") & ~on_wall))
    for symbol, part in zip("afct", np.array_split(spots[ents : 3 * ents], 4)):
        drawing[tuple(part.T)] = symbol
    is_free, entities = np.zeros((side, side), np.bool_), {}
    is_free[tuple(spots[3 * ents :, ::-1].T)] = True
    for number, at in enumerate(spots[:ents, ::-1].tolist()):
        corner = np.maximum(np.array(at) - 4 * pitch + 1, 0)
        quarter = np.argwhere(is_free[corner[0] : at[0] + 4 * pitch, corner[1] : at[1] + 4 * pitch]) + corner
        rounds = {"round": {"do": [{"patrol": dice.choice(quarter, 3).tolist()}]}}
        entities[str(number)] = {"is": "resident", "at": at, "behaviours": rounds}
    resident = {
        "is": "ent",
        "wants": ["apple", "flute"],
        "needs": {"hunger": {"level": {"uniform": [0, 70]}, "rate": 0.1}},
        "behaviours": {"eat": {"when": {"need": {"hunger": 70}, "holds": "apple"}, "do": [{"use": "apple"}]}},
    }
    legend = {"a": "apple", "f": "flute", "c": "crate", "t": "table"}
    tiles = {"legend": legend, "floors": {"ground": ["".join(row) for row in drawing.tolist()]}}
    return load({"map": tiles, "prototypes": {"resident": resident}, "entities": entities})


def warehouse_crowd(settings: Settings, scale: int = 1) -> tuple[Ground, int]:
    name, scenario, agents, _ = LARGE_WAREHOUSE
    if settings.quick:
        return grounds.with_trips("warehouse", grounds.warehouse(2 * scale, 6, margin=10), 60 * scale), 60 * scale
    if scale == 1 and settings.maps and (public := grounds.from_files(settings.maps, name, scenario)):
        return public, agents
    wider = scale**0.5
    is_open = grounds.warehouse(round(20 * wider), round(40 * wider), margin=round(50 * wider))
    return grounds.with_trips("warehouse", is_open, agents * scale), agents * scale


def _alone(settings: Settings, scale: int) -> tuple[Journey, float, float]:
    """In a process of its own: a warehouse crowd's journey, and the peak megabytes before it and in all."""
    warm_up()
    ground, agents = warehouse_crowd(settings, scale)
    before = _peak_megabytes()
    return walk_home(ground, agents), before, _peak_megabytes()


def _peak_megabytes() -> float:
    # On Linux getrusage starts from the peak of the parent process, so it would hide a smaller child's.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text(encoding="utf-8").partition("VmHWM:")[2].split()[0]) / 2**10
    usage = peer("resource")  # macOS counts bytes, and Windows has none
    return float(usage.getrusage(usage.RUSAGE_SELF).ru_maxrss / 2**20) if usage else float("nan")


def _in_own_process(settings: Settings, scale: int) -> tuple[Journey, float, float]:
    with processes(1) as process:
        return process.submit(_alone, settings, scale).result()


def run_walkers(settings: Settings) -> list[Finding]:
    work = f"10,000 walkers on their way, ticks 1 to {BUSY_TICKS}"
    rate, to_mesa = Finding(work, "agent-steps a second"), Finding(work, "times Mesa", at_least=3.5)
    to_esper = Finding(work, "times plain esper")
    work = "Their whole journey, counting those at home"
    whole_rate, whole_to_mesa = Finding(work, "agent-steps a second"), Finding(work, "times Mesa")
    memory = Finding("10,000 walkers", "MB", at_most=500)
    agents = warehouse_crowd(settings)[1]
    for _ in range(settings.repeats):
        esper_before, mesa_before = esper_rate(agents), mesa_rate(agents)
        journey, _, peak = _in_own_process(settings, 1)
        mesa_after, esper_after = mesa_rate(agents), esper_rate(agents)
        rate.samples.append(journey.busy_steps / journey.busy_seconds)
        whole_rate.samples.append(journey.agent_steps / journey.seconds)
        memory.samples.append(peak)
        compare_with_mesa(to_mesa, rate.samples[-1], mesa_before, mesa_after)
        compare_with_mesa(whole_to_mesa, whole_rate.samples[-1], mesa_before, mesa_after)
        to_esper.samples.append(rate.samples[-1] / mean((esper_before, esper_after)))
    return [rate, to_mesa, to_esper, whole_rate, whole_to_mesa, memory]


def compare_with_mesa(finding: Finding, rate: float, before: float | None, after: float | None) -> None:
    """A shared machine's speed drifts, so the peer runs on both sides of us."""
    if before and after:
        finding.samples.append(rate / mean((before, after)))
    else:
        finding.note = missing("Mesa")


def run_costs(settings: Settings) -> list[Finding]:
    findings = []
    for name, scenario, agents, reference in REFERENCE_COSTS if settings.maps and not settings.quick else ():
        if settings.maps and (ground := grounds.from_files(settings.maps, name, scenario)):
            bound = sum(shortest_lengths(ground, ground.trips[:agents]))
            costs = [walk_home(ground, agents, seed).sum_of_costs / bound / reference for seed in range(SEEDS)]
            findings.append(Finding(f"Crowd cost, {agents:,} on {name}", "of the reference", costs, at_most=1.1))
    means = [mean(seed) for seed in zip(*(finding.samples for finding in findings))]
    note = "" if findings else "the reference's costs are for the public maps; give --maps"
    return [*findings, Finding("Crowd cost, all cases", "of the reference", means, at_most=0.9, note=note)]


def _town_alone(ents: int, ticks: int) -> tuple[float, float]:
    """In a process of its own: agent-steps a second, and the peak megabytes."""
    warm_up(town(20))
    world = town(ents)

    def live() -> None:
        for _ in range(ticks):
            world.step()

    seconds = timed(live)[0]
    check(world.table(Mover)["moves"].sum() > ents * ticks / 2, "most residents stood still")
    return ents * ticks / seconds, _peak_megabytes()


def run_ents(settings: Settings) -> list[Finding]:
    ents, ticks = (20, 20) if settings.quick else (10_000, 300)
    work = f"{ents:,} full ents, ticks 1 to {ticks}"
    rate, to_mesa = Finding(work, "agent-steps a second"), Finding(work, "times Mesa", at_least=1)
    memory = Finding(work, "MB", at_most=1000)
    warm_up(town(20))  # so that the compiler's memory is not counted
    for _ in range(settings.repeats):
        mesa_before = mesa_rate(10_000)
        with processes(1) as process:
            for finding, sample in zip((rate, memory), process.submit(_town_alone, ents, ticks).result()):
                finding.samples.append(sample)
        compare_with_mesa(to_mesa, rate.samples[-1], mesa_before, mesa_rate(10_000))
    return [rate, to_mesa, memory]


def run_scale(settings: Settings) -> list[Finding]:
    plain = replace(settings, maps=None)
    (small, base, small_peak), (large, large_base, large_peak) = (_in_own_process(plain, scale) for scale in (1, 10))
    slower = (large.seconds / large.agent_steps) / (small.seconds / small.agent_steps)
    larger = (large_peak - large_base) / 10 / max(small_peak - base, 1)
    work = "Ten times the walkers on ten times the area"
    return [
        Finding(work, "times the time per step", [slower], at_most=4),
        Finding(work, "times the memory per ent", [larger], at_most=2),
    ]
