"""What the side panel says of jobs, plans and blueprints."""

from collections import Counter

from ...components.minds import Tasks
from ...components.work import Assignment, Blueprint, JobKey, SetAside
from ...ecs import Entity, World
from ...ecs.registry import bare
from ...systems.work.board import takers
from ...systems.work.building import still_needed
from ...systems.work.obtaining import Planned
from ...systems.work.planning import Leg
from ...systems.work.status import jobs_about, listings, setback_words, status_of
from . import theme
from .describing import spoken, tile_words
from .rows import Heading, Pair, Row, Words
from .stage import Pick

MOST_OF_A_KIND, MOST_LISTED = 2, 8


def _job_row(world: World, job: JobKey, remark: str, colour: theme.Colour = theme.TEXT) -> Pair:
    name, thing = job
    if not world.exists(thing):
        return Pair(spoken(name), remark, colour)
    return Pair(world.name_of(thing), remark, colour, Pick("entity", thing))


def board_rows(world: World) -> list[Row]:
    """Each kind of job, with a few of those that are set aside or not being done."""
    rows: list[Row] = []
    for kind, jobs, taken, aside in listings(world):
        counts = {"taken": taken, "open": len(jobs) - taken - len(aside), "set aside": len(aside)}
        rows.append(Pair(spoken(kind), ", ".join(f"{n:,} {state}" for state, n in counts.items() if n) or "none"))
        idle = aside or ([] if taken else [job for job in jobs[:1] if job not in world.cache(takers)])
        for job in idle[:MOST_OF_A_KIND]:
            rows.append(_job_row(world, job, status_of(world, job), theme.BAD if aside else theme.MUTED))
    return [Heading("Job board"), *rows] if rows else []


def _counted(names: list[str]) -> str:
    return ", ".join(f"{count} {name}" if count > 1 else name for name, count in Counter(names).items())


def _leg_words(world: World, leg: Leg) -> str:
    things = _counted([str(kind.match) for kind in leg.takes])
    if not (leg.door or leg.tool):
        return f"hold {things}"
    deed = f"use {leg.tool.match}" if leg.tool else f"unlock {tile_words(world, leg.door)}"
    made = _counted(list(map(bare, leg.tool.recipe.yields))) if leg.tool and leg.tool.recipe else ""
    return deed + f" with {things}" * bool(things) + f" for {made}" * bool(made)


def worker_rows(world: World, entity: Entity) -> list[Row]:
    rows: list[Row] = []
    if job := world.try_get(entity, Assignment):
        link = Pick("entity", thing) if (thing := world.try_named(job.thing)) else None
        rows.append(Pair("job", spoken(job.job[0]) + f": {job.thing}" * bool(job.thing), link=link))
    tasks = world.try_get(entity, Tasks)
    for frame in tasks.all[tasks.current].frames if tasks and tasks.current in tasks.all else ():
        if isinstance(frame.behaviour, Planned) and (plan := frame.behaviour.plan):
            rows.append(Heading("Plan"))
            rows += [
                Words(f"{number}. {_leg_words(world, leg)}", theme.TEXT if number == 1 else theme.MUTED)
                for number, leg in enumerate(plan[:MOST_LISTED], 1)
            ]
    if aside := world.try_get(entity, SetAside):
        rows.append(Heading("Has set aside"))
        rows += [
            _job_row(world, job, setback_words(why), theme.BAD) for job, why in [*aside.jobs.items()][:MOST_LISTED]
        ]
    return rows


def thing_rows(world: World, thing: Entity) -> list[Row]:
    rows: list[Row] = []
    if world.has(thing, Blueprint):
        rows.append(Pair("still needs", _counted(list(map(bare, still_needed(world, thing)))) or "only work"))
    jobs = [Pair(spoken(job[0]), status_of(world, job)) for job in jobs_about(world, thing)[:MOST_LISTED]]
    return [*rows, Heading("Jobs"), *jobs] if jobs else rows
