"""Everything that the base pack defines in Python."""

import sys
from functools import cache

from .. import components
from ..ecs.definitions import mark_of
from ..ecs.discovery import modules_in

# Within a phase, systems run as listed here. One that is not listed says `before` or `after` itself.
ORDER = (
    *("timeline", "perception", "threat"),
    *("nn_command", "squad_tactics", "online_search", "brain", "pursuit"),
    *("pathfinding", "bulldozing", "avoidance"),
    *("movement", "handling", "combat"),
    *("progress", "reinforcements", "outcome"),
)


@cache
def definitions() -> list[object]:
    modules = [*modules_in(components), *modules_in(sys.modules[__name__.rpartition(".")[0]])]
    found = {id(value): value for module in modules for value in vars(module).values() if mark_of(value)}

    def position(definition: object) -> int:
        mark = mark_of(definition)
        return ORDER.index(mark.name) if mark and mark.kind == "system" and mark.name in ORDER else len(ORDER)

    return sorted(found.values(), key=position)
