"""Everything that the base pack defines in Python."""

import sys
from functools import cache

from .. import components
from ..ecs.definitions import mark_of, module_of
from ..ecs.discovery import modules_in

# Within a phase, systems run as listed here. Their `before` and `after` say what must hold wherever a mod puts them.
ORDER = (
    *("needs", "timeline", "perception", "enemy_watch", "hearing", "health_events"),
    *("threat", "battle_watch", "spotting"),
    *("nn_command", "squad_tactics", "online_search", "setting_out", "fighting_first", "chasing", "stations"),
    *("brain", "pursuit", "attacking", "making_way"),
    *("telling", "traffic", "route_planning", "pathfinding", "unlocking", "bulldozing", "avoidance"),
    *("spreading_out", "going_round", "standing_firm", "group_steering", "opening_doors"),
    *("resupplying", "aiming", "untangling"),
    *("movement", "keeping_spots", "crowding", "handling", "seating", "building", "door_sounds"),
    *("combat", "shooting", "blows", "turning", "vitality", "counting_wounds"),
    *("casualties", "marching", "falling", "arriving"),
    *("closing_doors", "layers", "catching", "progress"),
    *("battle_clock", "reinforcements", "deployment", "outcome", "battle_news"),
)

# Hooks and event handlers run by the folder that defines them, in this order. The brain lets go of an ent before its
# things are spilled and its status is noted, and all of them can still find its tile, which terrain clears last.
HOOK_ORDER = (
    "battle",
    "brain",
    "reservations",
    "contents",
    "work",
    "needs",
    "overlay",
    "navigation",
    "perception",
    "reporting",
    "fighting",
    "siege",
    "movement",
    "terrain",
)


@cache
def definitions() -> list[object]:
    modules = [*modules_in(components), *modules_in(sys.modules[__name__.rpartition(".")[0]])]
    found = {id(value): value for module in modules for value in vars(module).values() if mark_of(value)}
    return sorted(found.values(), key=_position)


def _position(definition: object) -> int:
    mark = mark_of(definition)
    if mark and mark.kind == "system":
        return ORDER.index(mark.name)
    if mark and mark.kind in ("on_add", "on_remove", "on_event"):
        return HOOK_ORDER.index(module_of(definition).split(".")[2])
    return 0
