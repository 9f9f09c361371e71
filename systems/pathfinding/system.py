"""The systems that keep routes up to date, and give each ent its next step."""

from ...components.motion import Intent, Position, Route
from ...components.tilemap import TileMap
from ...ecs import Phase, World, system
from ..navigation.descent import steer, step_dice
from ..navigation.route_guides import navigation_for_walking, refresh_guides


@system(Phase.PLAN, before="pathfinding", needs=(Route, TileMap))
def route_planning(world: World) -> None:
    """Plan again for each ent whose goal or beliefs have changed."""
    refresh_guides(world)


@system(Phase.PLAN, needs=(Route, TileMap))
def pathfinding(world: World) -> None:
    """Give each ent the next step of its route."""
    steer(
        navigation_for_walking(world),
        world.resource(TileMap).occupant,
        world.table(Position),
        world.table(Route),
        world.table(Intent),
        world.rows(Position, Route, Intent),
        step_dice(world),
    )
