"""What the tests of sight, hearing and alarms share."""

from fights import FIGHT, fighter

from entworld.components import Facing
from entworld.systems.perception import field_of_view

DOORS = {"d": {"tile": "door", "closed": True}, "l": {"tile": "door", "locked": True}}
SCREENS = {"prototypes": {"bush": {"Opaque": {}}}, "map": {"legend": DOORS | {"b": "bush"}}}
CONE = {"Sight": {"radius": 6, "cone": 90}}


def random_map(rng, symbols, weights, size=13):
    rows = ["".join(rng.choices(symbols, weights, k=size)) for _ in range(size)]
    return rows, lambda wanted: {(x, y) for y, row in enumerate(rows) for x, each in enumerate(row) if each in wanted}


def seen_by(story, name):
    return {(x, y) for x, y, _ in field_of_view(story.world, name).tolist()}


def facing(story, name):
    return story.world.get(story.world.named(name), Facing).direction.name.lower()


def ticks(story, kind, who=None):
    return [event.tick for event in story.happened(kind, who)]


YARD = ["P.......#....", "........#....", "........+..N.", "........#.#..", "........#H#.."]


def guard(at, **keys):
    check = {"when": {"hears": {}}, "do": ["investigate"]}
    return fighter(at, "west", Hearing={}, behaviours={"fight": FIGHT, "check": check}, **CONE | keys)
