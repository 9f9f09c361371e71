"""Soldiers who stood to fire pick their targets once everyone has moved. The shots land by the rule for any ent."""

from dataclasses import dataclass

from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import Ending, MatchState, Soldier
from ...components.factions import factions_of
from ...components.fighting import Arms
from ...components.motion import Act, Intent
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import helper
from ...ecs.randomness import roll
from ..battle.dice import Purpose, key_for
from ..fighting.ballistics import range_in_sight
from ..perception.vision import Scenery, scenery_of
from .deployment import locate_soldiers
from .marks import marks_of


@system(Phase.ACT, after="combat", before=("blows", "casualties"), needs=(Battleground,))
def shooting(world: World) -> None:
    """Draw a target for each soldier who stood to shoot, once everyone has moved."""
    locate_soldiers(world)
    table, damage = world.table, world.resource(Battleground).land.damage
    rows, hostile = world.rows(Fighter, Intent), factions_of(world).hostile
    _shoot(scenery_of(world), table(MatchState), marks_of(world), hostile, table(Soldier), table(Intent), rows, damage)


@kernel(allocates=False)
def _shoot(
    scenery: Scenery,
    matches: Array,
    marks: Array,
    hostile: Array,
    soldiers: Array,
    intents: Array,
    rows: Array,
    damage: Array,
) -> None:
    match = matches[0]
    for index in range(rows.shape[1] if match.ending == Ending.NONE else 0):
        row, intent = rows[0, index], intents[rows[1, index]]
        if intent.action == Act.SHOOT and intent.thing == NO_ENTITY and marks[row].tile != NOWHERE:
            key = key_for(match, Purpose.FIRE, row)
            intent.thing = _draw_target(
                scenery, marks[row].tile, marks, hostile[marks[row].side], damage[soldiers[row].kind], key
            )


@helper
def _draw_target(scenery: Scenery, here: int, marks: Array, is_hostile: Array, damage: Array, key: int) -> int:
    """One of the enemies in sight, with odds in proportion to its profile and to what the shot would deal."""
    target, total = NO_ENTITY, 0.0
    for row in range(len(marks)):
        enemy = marks[row]
        if not is_hostile[enemy.side] or enemy.tile == NOWHERE:
            continue
        squared = range_in_sight(scenery, len(damage), here, enemy.tile)
        if squared:
            odds = enemy.profile * damage[squared]
            total += odds
            if roll(key, row) * total < odds:
                target = enemy.entity
    return target


@dataclass(frozen=True, slots=True)
class Shot:
    shooter: Entity
    """A soldier."""
    target: Entity
    """Either may have fallen in the same tick."""
    side: int
    start: tuple[int, int, int]
    end: tuple[int, int, int]
    """Both as x, y, floor."""
    damage: float


def shots(world: World) -> list[Shot]:
    """The soldiers' of the last tick. There are none unless the world has a battle on tiles."""
    if not world.has_any(Battleground):
        return []
    (fighters, own), place = world.rows(Fighter, Arms), world.resource(TileMap).position_of
    arms, sides = world.table(Arms)[own], world.table(Fighter)["side"][fighters]
    fired = arms["struck_at"] == world.tick
    columns = ["entity", "target", "struck_from", "target_tile", "dealt"]
    return [
        Shot(shooter, target, side, place(start), place(end), dealt)
        for (shooter, target, start, end, dealt), side in zip(arms[columns][fired].tolist(), sides[fired].tolist())
    ]
