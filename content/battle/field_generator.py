"""Generates battlefields of any size from a seed."""

import math
from dataclasses import dataclass

import numpy as np

from ...ecs import field
from ...ecs.fields import Array
from ...ecs.randomness import stream_seed
from .roads import derive_roads
from .zone_graph import MAX_ZONES, FieldPlan, Link, Zone

BASES = ("blue_base", "red_base")
_BASE_CAPACITY, _BASE_COVER = 30, 0.3
_CAPACITIES = (10, 15, 20)
_COVERS = (0.1, 0.2, 0.3, 0.4, 0.5)
_JITTER = 0.25  # of the spacing


@dataclass(frozen=True, slots=True)
class Generator:
    zones: int = field(default=25, min=2, max=MAX_ZONES, doc="How many, with the bases.")
    seed: int = field(default=0, doc="The field's own, so that it stays the same from match to match.")
    mirrored: bool = field(default=False, doc="Whether it looks the same from both bases.")
    spacing: float = field(default=22.0, min=1, max=1000, doc="Metres between neighbours, roughly.")
    aspect: float = field(default=1.3, min=0.1, max=100, doc="Its length from base to base over its width.")


def generate_field(settings: Generator, most_roads: int) -> FieldPlan:
    """Zones on a shaken grid, linked to their natural neighbours, with a base at each end.

    In a mirrored field, zone `i` from the start is the image of zone `i` from the end.
    """
    dice, count = np.random.default_rng(stream_seed(settings.seed, "field")), settings.zones
    places = _scatter(settings, dice)
    capacities, covers = dice.choice(_CAPACITIES, count), dice.choice(_COVERS, count)
    capacities[[0, -1]], covers[[0, -1]] = _BASE_CAPACITY, _BASE_COVER
    if settings.mirrored:
        capacities[::-1][: count // 2], covers[::-1][: count // 2] = capacities[: count // 2], covers[: count // 2]
    names = [BASES[0], *map(str, range(1, count - 1)), BASES[1]]
    zones = {
        name: Zone((place.real, place.imag), capacity, cover)
        for name, place, capacity, cover in zip(names, places.tolist(), capacities.tolist(), covers.tolist())
    }
    links = _natural_neighbours(places)
    roads = derive_roads(links, 0, count - 1, max(most_roads // 2, 1) if settings.mirrored else most_roads)
    if settings.mirrored:
        roads = list(dict.fromkeys(roads + [tuple(count - 1 - zone for zone in reversed(road)) for road in roads]))
    return FieldPlan(
        zones,
        BASES,
        [Link((names[a], names[b])) for a in links for b in links[a] if a < b],
        {str(number): [names[zone] for zone in road] for number, road in enumerate(roads, 1)},
    )


def _scatter(settings: Generator, dice: np.random.Generator) -> Array:
    """Places as complex numbers, in metres around the origin, in rows from blue's end to red's."""
    inner = settings.zones - 2
    columns = max(1, round(math.sqrt(inner / settings.aspect)))
    rows = math.ceil(inner / columns)
    cells = np.array([complex(x - (columns - 1) / 2, y - (rows - 1) / 2) for y in range(rows) for x in range(columns)])
    shaken = cells + _JITTER * (dice.uniform(-1, 1, len(cells)) + 1j * dice.uniform(-1, 1, len(cells)))
    if settings.mirrored:
        half = shaken[np.sort(dice.permutation(len(cells) // 2)[: inner // 2])]
        centre = np.zeros(inner % 2)
        kept = np.concatenate([half, centre, -half[::-1]])
    else:
        kept = shaken[np.sort(dice.permutation(len(cells))[:inner])]
    end = 1j * (rows + 1) / 2
    return np.asarray(np.round(np.concatenate([[-end], kept, [end]]) * settings.spacing, 1))


def _natural_neighbours(places: Array) -> dict[int, dict[int, float]]:
    """Gabriel's graph, which is always connected: two zones with no other in the circle between them."""
    links: dict[int, dict[int, float]] = {zone: {} for zone in range(len(places))}
    for a, place in enumerate(places):
        distances = np.abs(places - place)
        near = np.flatnonzero(distances <= np.sort(distances)[:25][-1])
        for b in near[near != a].tolist():
            if (np.abs(places[near] - (place + places[b]) / 2) < distances[b] / 2 - 1e-6).sum() == 0:
                links[a][b] = links[b][a] = float(distances[b])
    return links
