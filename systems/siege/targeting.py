"""Each soldier with an enemy in its sights decides whether to stand and fire, or to walk on."""

from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...components.fighting import Arms
from ...components.motion import Act, Intent, Route
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper
from ..fighting.ballistics import GOOD_SHOT


@system(Phase.PLAN, after=("avoidance", "resupplying"), before="untangling", needs=(Battleground,))
def aiming(world: World) -> None:
    """Have each soldier with an enemy in its sights choose between firing and walking on."""
    table, doorway, unit = world.table, world.resource(Battleground).land.doorway, world.resource(TileMap).unit
    rows, tick = world.rows(Fighter, Intent, Route, Arms), world.tick
    _aim(
        table(Fighter),
        table(Soldier),
        table(Squad),
        table(Intent),
        table(Route),
        table(Arms),
        rows,
        doorway,
        tick,
        unit,
    )


@kernel(allocates=False)
def _aim(
    fighters: Array,
    soldiers: Array,
    squads: Array,
    intents: Array,
    routes: Array,
    arms: Array,
    rows: Array,
    doorway: Array,
    tick: int,
    unit: int,
) -> None:
    for index in range(rows.shape[1]):
        fighter, intent, route = fighters[rows[0, index]], intents[rows[1, index]], routes[rows[2, index]]
        steered = intent.action == Act.MOVE and not intent.routed
        if fighter.prospect == 0 or intent.action > Act.MOVE or intent.firm or steered:
            continue
        marching = squads[soldiers[rows[0, index]].squad].heading != NO_ZONE
        if _opens_fire(
            fighter, route, marching, doorway[fighter.tile], arms[rows[3, index]].struck_at == tick - 1, unit
        ):
            intent.action, intent.tile, intent.thing, intent.routed = Act.SHOOT, NOWHERE, NO_ENTITY, False


@helper
def _opens_fire(fighter: Row, route: Row, marching: bool, in_doorway: bool, just_fired: bool, unit: int) -> bool:
    if route.next == NOWHERE:
        return True
    if route.stalled > 0 and not just_fired:  # one who is held up tries to get on between shots
        return True
    if in_doorway or fighter.retreating:
        return False
    if marching and not fighter.pursues_until:
        return bool(fighter.at_close_quarters)
    # On a long way to its tile it fires and steps by turns.
    is_far = route.remaining > 2 * unit
    return bool(fighter.prospect >= GOOD_SHOT and (fighter.pursues_until or (is_far and not just_fired)))
