"""Small battles for tests, whose numbers can be worked out by hand."""

from entworld.components.battle.plan import Battle
from entworld.components.battle.state import Soldier, Squad
from entworld.content import load


def soldier(damage=0, reach=25, health=100, speed=5):
    weapons = {"gun": {"damage": damage, "best": [0, reach], "reach": reach}}
    return {"SoldierType": {"health": health, "speed": speed, "weapons": weapons}}


PROTOTYPES = {"pacifist": soldier(), "shooter": soldier(damage=10), "one_hit": soldier(damage=100)}


def lane(names="abcde", blue=(["pacifist"],), red=(), commanders=("rush", "hold"), zones=None, **battle):
    """Zones 20 m apart on one road, which a soldier crosses in 4 s each."""
    forces = {
        side: {"base": base, "squads": list(squads), "commander": commander}
        for side, base, squads, commander in zip(("blue", "red"), (names[0], names[-1]), (blue, red), commanders)
    }
    listed = {name: {"at": [20 * x, 0], **(zones or {}).get(name, {})} for x, name in enumerate(names)}
    return {"prototypes": PROTOTYPES, "battle": {"zones": listed, "roads": [list(names)], "forces": forces, **battle}}


def fork(blue=(["pacifist"],), commander="hold", **battle):
    """A north and a south road, from west to east."""
    places = {"west": [0, 0], "north": [16, -12], "south": [16, 12], "east": [32, 0]}
    forces = {"blue": {"base": "west", "squads": list(blue), "commander": commander}, "red": {"base": "east"}}
    roads = {"high": ["west", "north", "east"], "low": ["west", "south", "east"]}
    zones = {name: {"at": at} for name, at in places.items()}
    return {"prototypes": PROTOTYPES, "battle": {"zones": zones, "roads": roads, "forces": forces, **battle}}


def generated(zones, seed=0, mirrored=False, **battle):
    waves = {"sequence": ["line_squad", "storm_squad"]}
    force = {"squads": ["storm_squad", "line_squad", "support_squad"], "reinforcements": waves}
    field = {"zones": zones, "seed": seed, "mirrored": mirrored}
    return {"battle": {"generate": field, "forces": {"blue": force, "red": force}, **battle}}


def commanded(scenario, blue, red, **options):
    return load(scenario, set={"battle.forces.blue.commander": blue, "battle.forces.red.commander": red}, **options)


def squad(world, name):
    return world.get(world.named(name), Squad)


def zone_of(world, name):
    return world.resource(Battle).graph.names[squad(world, name).zone]


def kill(world, name):
    doomed = squad(world, name)
    world.table(Soldier)["health"][doomed.first_soldier : doomed.end_soldier] = 0


def play(world):
    events = []
    while not world.finished:
        events += world.step()
    return events
