"""Manual control of many ents at once. A plain step costs no Python; all else goes by the rules of `steer`."""

from contextlib import suppress
from typing import get_args

import numpy as np

from ...components.fighting import Armed
from ...components.motion import Act, Intent, Mover, Position, Route
from ...components.places import Goal
from ...components.senses import DIRECTION_NAMES
from ...components.steering import Steered
from ...components.tilemap import NOWHERE, Grid, TileMap
from ...ecs import Action, EntityName, Phase, Refused, World, action, field, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ..movement.bodies import Bodies, bodies_of, is_mid_step
from ..navigation.goals import keep_to_goal, set_out
from ..perception.vision import scenery_of
from ..terrain.geometry import neighbour
from .manual_control import Control, ent_called, obey, take_over

CONTROLS: tuple[Control, ...] = tuple(each for each in get_args(Control) if each != "release")
LETTERS = "586249317xtdu"
"""For each control. The digits lie as on a numeric keypad."""
STAND = CONTROLS.index("stand")
_CONTROL_OF_LETTER = bytes.maketrans(LETTERS.encode(), bytes(range(len(CONTROLS))))
WAYS = np.array([DIRECTION_NAMES.index(each) if each in DIRECTION_NAMES else -1 for each in CONTROLS])
"""For each control, the way that it steps, or -1."""


@action("steer_many")
class SteerMany(Action):
    """`steer` for a group of ents, which neither push nor are pushed. One that cannot do as it is told stands.

    `steer` takes an ent out of the group.
    """

    do: str = field(
        doc="A letter for each: a way as on a numeric keypad, 5 to stand, or x, t, d, u for stairs, take, drop, use."
    )
    who: list[EntityName] = field(factory=list, doc="They join the group, in the order of the letters. Give them once.")

    def __post_init__(self) -> None:
        if strays := set(self.do) - set(LETTERS):
            raise ValueError(f"{min(strays)!r} is no control; expected letters of {LETTERS}")
        if self.who and len(self.who) != len(self.do):
            raise ValueError(f"there are {len(self.who)} ents, and {len(self.do)} letters")

    def perform(self, world: World) -> None:
        for place, name in enumerate(self.who):
            with suppress(Refused):  # it has left, which must not stop the others
                entity = ent_called(world, name)
                take_over(world, entity)
                world.add(entity, Steered(place=place))
                set_out(world, entity, _anywhere(world.resource(TileMap)))
                keep_to_goal(world, entity)
        steered = world.table(Steered)
        if steered["place"].max(initial=-1) >= len(self.do):
            raise Refused(f"the group needs {steered['place'].max() + 1} letters")
        steered["control"] = np.frombuffer(self.do.encode().translate(_CONTROL_OF_LETTER), np.uint8)[steered["place"]]


def _anywhere(tilemap: TileMap) -> Goal:
    """With this for a goal the group shares one guide, where each new tile would need one of its own."""
    corner = tilemap.width - 1, tilemap.height - 1
    floors = range(len(tilemap.floors))
    return Goal(areas=tuple((tilemap.tile_at(0, 0, floor), tilemap.tile_at(*corner, floor)) for floor in floors))


@system(Phase.PLAN, after="going_round", before="opening_doors", needs=(Steered, TileMap))
def group_steering(world: World) -> None:
    """Turn the commands of `steer_many` into intents."""
    tilemap, steered, bodies = world.resource(TileMap), world.table(Steered), bodies_of(world)
    do_more, rows = np.zeros(len(steered), np.bool_), world.rows(Position, Mover, Intent, Steered)
    _step(scenery_of(world).grid, tilemap.occupant, bodies, steered, rows, WAYS, world.has_any(Armed), do_more)
    for entity, control in zip(steered["entity"][do_more].tolist(), steered["control"][do_more].tolist()):
        with suppress(Refused):
            obey(world, entity, CONTROLS[control])
    steered["control"] = STAND


@kernel(allocates=False)
def _step(
    grid: Grid,
    occupant: Array,
    bodies: Bodies,
    steered: Array,
    rows: Array,
    ways: Array,
    any_armed: bool,
    do_more: Array,
) -> None:
    """Write the intents of those that stand or step onto a plain tile, and mark the others."""
    for index in range(rows.shape[1]):
        row, intent = rows[3, index], bodies.intents[rows[2, index]]
        control = steered[row].control
        intent.action, intent.tile, intent.firm, intent.routed = Act.WAIT, NOWHERE, True, True
        if control == STAND or control >= len(ways) or is_mid_step(bodies.movers[rows[1, index]]):
            continue
        if 0 <= ways[control] < grid.moves:
            tile = neighbour(grid, bodies.positions[rows[0, index]].tile, ways[control])
            if not (grid.tiles[tile].locked or grid.tiles[tile].clutter or (any_armed and occupant[tile] != NO_ENTITY)):
                intent.action, intent.tile = Act.MOVE, tile
                continue
        do_more[row] = True


@system(Phase.ACT, after="movement", needs=(Steered, TileMap))
def keeping_spots(world: World) -> None:
    """Make the tile of each ent of `steer_many` its spot, so that no route is planned for it."""
    position_rows, route_rows, _ = world.rows(Position, Route, Steered)
    world.table(Route)["spot"][route_rows] = world.table(Position)["tile"][position_rows]
