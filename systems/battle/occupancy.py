"""Who is in a zone, for kernels that need it as it is now, and not as the tick's survey found it."""

from ...components.battle.state import Service
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper


@helper
def is_held(zone: int, side: int, match: Row, squads: Array) -> bool:
    """Whether the side has a living squad there."""
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.zone == zone and squad.side == side and squad.service == Service.ALIVE:
            return True
    return False


@helper
def crowd_in(zone: int, match: Row, squads: Array) -> int:
    """The soldiers of both sides who are in a zone or on their way into it."""
    crowd = 0
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.service == Service.ALIVE and (squad.zone == zone or squad.heading == zone):
            crowd += squad.size
    return crowd
