"""Lists what each squad at rest could do, with the facts that terms score."""

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Board, Deed, Ending, MatchState, Service, Squad
from ...components.battle.zones import NO_ROAD, NO_ZONE
from ...ecs import Entity, World, kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import inlined
from ...ecs.randomness import roll
from ..battle.combat.weapons import firepower
from ..battle.dice import Purpose, key_for
from ..battle.threat import Survey

OPTION = np.dtype(
    [
        ("match", np.int32),
        ("squad", np.int32),  # its row in the table of squads
        ("side", np.int8),
        ("deed", np.int8),
        ("posted", np.bool_),  # whether the squad was sent to this zone by hand
        ("zone", np.int16),  # where the squad would be
        ("target", np.int16),  # the zone that it would fire at from there, or -1
        ("road", np.int16),  # of a move, the road that urges it most
        ("appeal", np.float32),  # how well it suits the commander's coefficients
        ("dealt", np.float32),  # the change in the damage a second that it would deal
        ("taken", np.float32),  # and in what it could take
        ("luck", np.float32),  # from 0 to 1
    ],
    align=True,
)
_STAYING_OPTIONS = 2


class _Workspace:
    def __init__(self, world: World) -> None:
        graph = world.resource(Battle).graph
        self.most_options = _STAYING_OPTIONS + max(len(graph.neighbours(zone)) for zone in range(len(graph.names)))
        self.options = np.zeros(0, OPTION)
        self.occupied = np.zeros((len(SIDES), len(graph.names)), np.int32)

    def restored(self) -> None:
        """It holds nothing from one tick to the next."""


def row_of(world: World, squad: Entity) -> int:
    return int(np.searchsorted(world.table(Squad)["entity"], squad))


def list_options(world: World, survey: Survey) -> Array:
    """`OPTION` records, with those of one squad together. They are valid until the next call."""
    battle, space, squads = world.resource(Battle), world.cache(_Workspace), world.table(Squad)
    graph, rules = battle.graph, battle.rules
    if len(space.options) < len(squads) * space.most_options:
        space.options = np.zeros(len(squads) * space.most_options, OPTION)
    count = _list_options(
        world.table(MatchState),
        squads,
        world.resource(Board).coefficients,
        graph.zones,
        graph.exits,
        graph.fire,
        survey.threat,
        survey.exposure,
        survey.crowd,
        float(rules.hold_appeal),
        float(rules.retreat_appeal),
        space.occupied,
        space.options,
    )
    return space.options[:count]


@kernel(allocates=False)
def _list_options(
    matches: Array,
    squads: Array,
    coefficients: Array,
    zones: Array,
    exits: Array,
    fire: Array,
    threat: Array,
    exposure: Array,
    crowd: Array,
    hold_appeal: float,
    retreat_appeal: float,
    occupied: Array,
    options: Array,
) -> int:
    count = 0
    for m in range(len(matches)):
        match = matches[m]
        if match.ending != Ending.NONE:
            continue
        found = _find_exposed(exposure[m, 0], occupied[0]), _find_exposed(exposure[m, 1], occupied[1])
        for row in range(match.first_squad, match.end_squad):
            squad = squads[row]
            if squad.service != Service.ALIVE or squad.heading != NO_ZONE:
                continue
            side, enemy, here, first = squad.side, 1 - squad.side, squad.zone, count
            targets, shelter = occupied[enemy, : found[enemy]], exposure[m, enemy]
            target, dealt = _best_shot(squad, here, targets, shelter, fire)
            taken = threat[m, side, here] * (1 - zones[here].cover)

            if target != NO_ZONE:  # listed first, so that it wins a tie with waiting
                _describe(options[count], Deed.ATTACK, here, target, NO_ROAD, hold_appeal, 0.0, 0.0)
                count += 1
            _describe(options[count], Deed.WAIT, here, NO_ZONE, NO_ROAD, hold_appeal, -dealt, 0.0)
            count += 1
            for index in range(zones[here].first_exit, zones[here].end_exit):
                way, to = exits[index], exits[index].to
                if crowd[m, enemy, to] > 0 or crowd[m, side, to] + squad.size > zones[to].capacity:
                    continue
                urge = urge_of(coefficients[m, side, way.road])
                appeal = urge if way.forward_for == side else -retreat_appeal * urge
                if options[count - 1].zone != to:
                    target, dealt_there = _best_shot(squad, to, targets, shelter, fire)
                    taken_there = threat[m, side, to] * (1 - zones[to].cover)
                    _describe(
                        options[count],
                        Deed.MOVE,
                        to,
                        target,
                        way.road,
                        appeal,
                        dealt_there - dealt,
                        taken_there - taken,
                    )
                    count += 1
                elif appeal > options[count - 1].appeal:  # another road to the same zone
                    options[count - 1].road, options[count - 1].appeal = way.road, appeal

            key = key_for(match, Purpose.TACTICS, row - match.first_squad)
            for index in range(first, count):
                option = options[index]
                option.match, option.squad, option.side = m, row, side
                option.posted, option.luck = option.zone == squad.post, roll(key, np.int64(option.zone))  # type: ignore[arg-type]
    return count


@inlined
def urge_of(coefficient: float) -> float:
    """From -1, fall back, to 1, advance."""
    return 2 * coefficient - 1


@inlined
def _find_exposed(exposure: Array, found: Array) -> int:
    count = 0
    for zone in range(len(exposure)):
        found[count] = zone
        count += exposure[zone] > 0
    return count


@inlined
def _best_shot(squad: Row, origin: int, targets: Array, exposure: Array, fire: Array) -> tuple[int, float]:
    """The enemy's zone into which the squad would deal most from `origin`, and how much."""
    best, most = NO_ZONE, 0.0
    for index in range(len(targets)):
        damage = firepower(squad, origin, targets[index], fire) * exposure[targets[index]]
        if damage > most:
            best, most = targets[index], damage
    return best, most


@inlined
def _describe(
    option: Row, deed: Deed, zone: int, target: int, road: int, appeal: float, dealt: float, taken: float
) -> None:
    option.deed, option.zone, option.target, option.road = deed, zone, target, road
    option.appeal, option.dealt, option.taken = appeal, dealt, taken
