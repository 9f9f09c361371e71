"""The pursuit system: moves each pursuer's goal, and notices when it has caught or lost its target."""

from ...components.abilities import Foresight, Pursuer, Pursuit
from ...components.matches import Match
from ...components.motion import Mover, Position, Route
from ...components.places import Goal, Reach
from ...components.senses import Memory
from ...components.tilemap import NO_ROOM, TileMap
from ...ecs import Entity, Phase, World, system
from ..navigation.goals import redirect, set_out
from ..navigation.queries import believed_cost
from ..perception.facing import look_at
from ..perception.queries import believed_ents, could_not_miss, sees_tile
from ..reporting.event_text import wording
from .aiming import Chase, aim, exact_goal

CAUGHT = wording("caught", "{who} catches {what}")
LOST = wording("lost", "{who} loses its target", told=False)
MOST_TARGETS_REMEMBERED = 16


@system(Phase.DECIDE, needs=(Pursuit,))
def pursuit(world: World) -> None:
    """Aim each pursuer."""
    for entity, state, position in world.query(Pursuit, Position):
        target = world.try_get(state.target, Position)
        if target and (not world.has(entity, Memory) or sees_tile(world, entity, target.tile)):
            goal = _goal_in_sight(world, entity, state, target)
            look_at(world, entity, target.tile)
        elif (target or state.aim) and _last_trace(world, entity, state) != position.tile:
            goal = Goal((state.aim,))
        else:
            world.emit("lost", entity)
            continue
        (redirect if world.get(entity, Route).walking else set_out)(world, entity, goal)


def _goal_in_sight(world: World, entity: Entity, state: Pursuit, target: Position) -> Goal:
    tilemap, here = world.resource(TileMap), world.get(entity, Position).tile
    skill, mover = world.try_get(entity, Pursuer), world.try_get(state.target, Mover)
    step, earlier_heading = target.tile - target.previous, state.heading
    if step or mover is None or not _is_slow(mover):
        state.heading = step if abs(step) in _steps(tilemap) else 0
    if skill and skill.learns and step and (tilemap.stair[target.tile] or tilemap.enclosure[target.tile] == NO_ROOM):
        _note_habit(skill, state.target, target.tile)
    first_sight = not state.last_seen
    state.last_seen = target.tile
    if state.rule == "cut_off" and state.heading == earlier_heading and state.aim != here:
        return Goal((state.aim,))
    state.rule, state.aim = "chase", target.tile
    under_way = bool(state.heading) or (mover is not None and world.get(state.target, Route).walking)
    if not state.catches:
        near_enough = believed_cost(world, entity, Goal((target.tile,))) <= state.distance
        return Goal((here,)) if near_enough else Goal((target.tile,), reach=Reach.BESIDE)
    if skill and skill.leads and mover:
        pace = world.get(entity, Mover).speed / mover.speed
        habits = skill.habits.get(state.target, {})
        chase = Chase(world, tilemap, entity, here, target.tile, state.heading, pace, habits, under_way, first_sight)
        chase.dodges = world.has(state.target, Foresight)
        state.rule, state.aim = aim(chase)
    standing_still = state.aim == target.tile and not under_way
    return exact_goal(tilemap, state.aim, here, here).within(Reach.BESIDE if standing_still else Reach.ON)


def _steps(tilemap: TileMap) -> tuple[int, ...]:
    return (1, tilemap.stride, tilemap.stride - 1, tilemap.stride + 1)[: tilemap.moves // 2]


def _is_slow(mover: Mover) -> bool:
    """Whether it may be standing only because its last step is not over."""
    return mover.speed < 1 or mover.debt > 0


def _note_habit(skill: Pursuer, target: Entity, door: int) -> None:
    doors = skill.habits[target] = skill.habits.pop(target, {})
    doors[door] = doors.get(door, 0) + 1
    if len(skill.habits) > MOST_TARGETS_REMEMBERED:
        del skill.habits[next(iter(skill.habits))]


def _last_trace(world: World, entity: Entity, state: Pursuit) -> int:
    """Out of sight: keep to the point that was meant to head the target off, or go to where it was last seen."""
    if not state.aim:
        state.rule, state.aim = "last_seen", _believed_tile(world, entity, state.target)
    elif state.rule == "chase" or (state.rule != "last_seen" and state.aim == world.get(entity, Position).tile):
        state.rule, state.aim = "last_seen", state.last_seen
    return state.aim


def _believed_tile(world: World, entity: Entity, target: Entity) -> int:
    believed = believed_ents(world, entity, Match(name=world.name_of(target)))
    return believed.get(target, world.get(entity, Position).tile)


@system(Phase.SETTLE, before="progress", needs=(Pursuit,))
def catching(world: World) -> None:
    """Report the pursuers that are one step from their target, unless it is behind their back."""
    tilemap = world.resource(TileMap)
    for entity, state, position in world.query(Pursuit, Position):
        target = world.try_get(state.target, Position)
        if not (state.catches and target and target.tile in tilemap.neighbours(position.tile)):
            continue
        if (
            not world.has(entity, Memory)
            or state.last_seen == target.previous
            or could_not_miss(world, entity, target.tile)
        ):
            world.emit(state.event, entity, what=world.name_of(state.target))
