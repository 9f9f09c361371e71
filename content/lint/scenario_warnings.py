"""Gathers all the warnings about a scenario."""

from ...components.battle.plan import Battle
from ...components.tilemap import TileMap
from ...ecs import World
from ...ecs.schema.nodes import Problem
from ..io.images import Images
from ..loading.scenario import Scenario
from .art_warnings import frames_off_their_sheets
from .battle_warnings import idle_links, stacked_zones, unused_zones
from .ent_warnings import ents_that_cannot_act
from .fight_warnings import doubtful_fights
from .map_warnings import half_locked_doors, sealed_rooms, unpaired_stairs
from .step_warnings import futile_steps, late_entries

_MOST_OF_A_KIND = 10


def warnings_about(world: World) -> list[Problem]:
    """The warnings for a world that has just been loaded."""
    scenario = world.resource(Scenario)
    found = [*scenario.warnings, *world.resource(Images).damaged(), *scenario.omissions]
    kinds = [
        unpaired_stairs,
        half_locked_doors,
        sealed_rooms,
        ents_that_cannot_act,
        frames_off_their_sheets,
        doubtful_fights,
        futile_steps,
        late_entries,
    ] * world.has_any(TileMap)
    for kind in kinds + [unused_zones, stacked_zones, idle_links] * world.has_any(Battle):
        warnings = list(dict.fromkeys(kind(world)))
        if len(warnings) > _MOST_OF_A_KIND + 1:
            more = f"and {len(warnings) - _MOST_OF_A_KIND} more like those, from here on"
            warnings[_MOST_OF_A_KIND:] = [Problem(warnings[_MOST_OF_A_KIND].place, more)]
        found += warnings
    return list(dict.fromkeys(found))
