"""Each soldier picks its tile, and is sent there like any other ent."""

from ...components.battle.siege import Battleground, Fighter
from ...components.minds import Tasks
from ...components.motion import Route
from ...components.places import Goal
from ...components.tilemap import NOWHERE
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper
from ..battle.scoring import total_scores, weighted_terms
from ..navigation.goals import set_out
from .options import list_options


@system(Phase.DECIDE, after="chasing", before="brain", needs=(Battleground,))
def stations(world: World) -> None:
    """Have each soldier pick a tile, and send it there."""
    options, fighters = list_options(world), world.table(Fighter)
    if len(options):
        shares = weighted_terms(world, "tile term", world.resource(Battleground).weights, options)
        _pick(options, total_scores(options, shares), fighters)
    own, routes = world.rows(Fighter, Route)
    station = fighters["station"][own]
    astray = own[(station != NOWHERE) & (station != world.table(Route)["spot"][routes])]
    for entity, tile in zip(fighters["entity"][astray].tolist(), fighters["station"][astray].tolist()):
        if not has_errand(world, entity):
            set_out(world, entity, Goal((tile,)))


def has_errand(world: World, soldier: Entity) -> bool:
    """Whether its own mind has it doing something: collecting a wish, or steps that it was given by hand."""
    tasks = world.try_get(soldier, Tasks)
    return tasks is not None and any(not (task.wait and task.wait.asleep) for task in tasks.all.values())


@kernel(allocates=False)
def _pick(options: Array, scores: Array, fighters: Array) -> None:
    """Soldiers pick in turn, each the best tile that no comrade has."""
    best = -1
    for index in range(len(options)):
        row = options[index].soldier
        if (best < 0 or scores[index] > scores[best]) and not _is_taken(options[index].tile, row, fighters):
            best = index
        if index + 1 == len(options) or options[index + 1].soldier != row:
            if best >= 0:
                fighters[row].station = options[best].tile
            best = -1


@helper
def _is_taken(tile: int, own_row: int, fighters: Array) -> bool:
    for row in range(len(fighters)):
        if fighters[row].station == tile and row != own_row and fighters[row].side == fighters[own_row].side:
            return True
    return False
