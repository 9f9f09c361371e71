"""The forms of observation. Each gives a row for each match, from one side's point of view."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from ...components.battle.plan import Battle
from ...components.battle.state import Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import World
from ...ecs.fields import Array
from ...systems.nn_command.situation import InputSet, Situation, input_names
from .controls import squad_rows

ZONE_FEATURES = (
    *("held", "enemy_held", "strength", "enemy_strength", "threat", "enemy_threat"),
    *("cover", "capacity", "to_base", "to_enemy_base"),
)
SQUAD_FEATURES = ("in_reserve", "alive", "dead", "moving", "strength")


class Inputs:
    """What the commander's network reads."""

    def __init__(self, world: World, which: InputSet) -> None:
        self._which = which
        self._count = len(input_names(world.resource(Battle).graph, which))

    def space(self, side: int) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self._count,), np.float32)

    def observe(self, situation: Situation) -> Array:
        return situation.inputs(self._which).clip(0, 1)


class Graph:
    """Every zone, the links between them, and the side's own squads."""

    def __init__(self, world: World) -> None:
        self._world = world
        graph = world.resource(Battle).graph
        self._zones = len(graph.names)
        self._links = np.array([(zone, to) for zone in range(self._zones) for to in graph.neighbours(zone)], np.int64)

    def space(self, side: int) -> spaces.Space[Any]:
        squads = squad_rows(self._world, side).shape[1]
        return spaces.Dict(
            clock=spaces.Box(0, 1, (1,), np.float32),
            links=spaces.Box(0, self._zones - 1, self._links.shape, np.int64),
            squad_zones=spaces.Box(NO_ZONE, self._zones - 1, (squads,), np.int64),
            squads=spaces.Box(0, 1, (squads, len(SQUAD_FEATURES)), np.float32),
            zones=spaces.Box(0, 1, (self._zones, len(ZONE_FEATURES)), np.float32),
        )

    def observe(self, situation: Situation) -> dict[str, Array]:
        side, battle, graph = situation.side, situation.battle, situation.graph
        squads = self._world.table(Squad)[squad_rows(self._world, side)]
        alive, threat = squads["service"] == Service.ALIVE.value, situation.survey.threat / battle.rules.heavy_fire
        zones = (
            *(situation.held, situation.enemy_held),
            *map(_squashed, (situation.strength, situation.enemy_strength, threat[:, side], threat[:, 1 - side])),
            *(graph.zones["cover"], graph.zones["capacity"] / graph.zones["capacity"].max()),
            *(graph.to_base[side], graph.to_base[1 - side]),
        )
        own = (
            *(squads["service"] == service.value for service in Service),
            alive & (squads["heading"] != NO_ZONE),
            alive * _squashed(squads["health"] / battle.squad_health),
        )
        return {
            "clock": _features([situation.clock / battle.rules.time_limit]),
            "links": np.tile(self._links, (len(situation), 1, 1)),
            "squad_zones": np.where(alive, squads["zone"], NO_ZONE).astype(np.int64),
            "squads": _features(own),
            "zones": _features(zones),
        }


def _squashed(values: Array) -> Array:
    return np.asarray(values / (1 + values))


def _features(columns: Any) -> Array:
    return np.asarray(np.stack(np.broadcast_arrays(*columns), axis=-1).clip(0, 1), np.float32)


def row_of(observations: Array | dict[str, Array], match: int = 0) -> Any:
    if isinstance(observations, dict):
        return {name: values[match] for name, values in observations.items()}
    return observations[match]


OBSERVERS = {"inputs": partial(Inputs, which="full"), "thesis": partial(Inputs, which="thesis"), "graph": Graph}
