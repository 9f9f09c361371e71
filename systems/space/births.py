"""Makes and removes many entities at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...components.motion import Mover, Placement, Position
from ...components.things import Item
from ...components.tilemap import TileMap
from ...ecs import ContentError, Entity, World
from ...ecs.definitions import component_options
from ...ecs.fields import Array
from ...ecs.gc_pause import gc_paused
from ...ecs.population import lacking
from ...ecs.schema.moulds import Varying
from ...ecs.schema.nodes import error_at
from ...ecs.schema.reading import bounds_of
from ...ecs.state.freezing import copier, freeze
from ...ecs.tables import rows_like
from ..terrain.editing import is_watched
from ..terrain.geometry import positions_of
from ..terrain.placing import are_inconspicuous
from ..timeline import MAX_ENTITIES
from .arguments import Entities, Positions, entity_array, tile_array

_KINDS = {bool: "b", int: "iu", float: "iuf"}


@gc_paused()
def spawn_many(world: World, prototype: str, at: Positions | int, /, **content: Any) -> Array:
    """`world.spawn` at each of these positions, or so many times. It makes all of them or none, and returns them.

    A NumPy array among a component's fields gives each its own value: `Sheep={"energy": energies}`.
    """
    tiles = None if isinstance(at, int | np.integer) else tile_array(world, at, "spawn_many")
    count = int(at) if tiles is None else len(tiles)  # type: ignore[arg-type]
    if not 0 <= count <= MAX_ENTITIES:
        raise error_at("spawn_many", f"expected a count from 0 to {MAX_ENTITIES:,}, found {count}")
    for keyword, fields in content.items():
        for key, values in fields.items() if isinstance(fields, Mapping) else ():
            if isinstance(values, np.ndarray) and values.shape[:1] != (count,):
                raise error_at("spawn_many", f"{keyword}.{key} has the shape {values.shape}, for {count} entities")
    if count and (made := _in_bulk(world, prototype, count, tiles, content)):
        return np.arange(made[0], made[0] + count, dtype=np.int32)
    return np.array(_singly(world, prototype, count, tiles, content), np.int32)


def _nth(content: dict[str, Any], index: int) -> dict[str, Any]:
    return {
        keyword: {key: each[index].tolist() if isinstance(each, np.ndarray) else each for key, each in fields.items()}
        if isinstance(fields, Mapping)
        else fields
        for keyword, fields in content.items()
    }


def _singly(world: World, prototype: str, count: int, tiles: Array | None, content: dict[str, Any]) -> list[Entity]:
    made: list[Entity] = []
    places = [] if tiles is None else positions_of(world.resource(TileMap), tiles).tolist()
    try:
        for index in range(count):
            made.append(world.spawn(prototype, **_nth(content, index), **({"at": places[index]} if places else {})))
    except ContentError:
        for entity in made:
            world.remove(entity)
        raise
    return made


def _in_bulk(
    world: World, prototype: str, count: int, tiles: Array | None, content: dict[str, Any]
) -> list[Entity] | None:
    """None if they need more than rows and values: room on a tile, a draw, a hook, or an error."""
    mould = world.moulds.mould(world, prototype, first := _nth(content, 0))
    if mould is None or (samples := mould.sample(world, first)) is None:
        return None
    if tiles is not None:
        samples.pop(Placement, None)
    samples |= {cls: cls() for cls in lacking(tuple(samples), tuple(samples))}
    if Placement in samples or Mover in samples or (Item in samples and samples[Item].blocks):
        return None
    varying = {each.cls: each for each in mould.varying}
    columns = {cls: _many_like(sample, count, varying.get(cls), content) for cls, sample in samples.items()}
    if any(each is None for each in columns.values()):
        return None
    if tiles is not None:
        tilemap = world.resource(TileMap)
        if is_watched(world) or not tilemap.tiles["terrain"][tiles].all():
            return None
        rows = columns[Position] = rows_like(Position(0, 0, 0, 0, 0, 0), count)
        rows["x"], rows["y"], rows["floor"] = positions_of(tilemap, tiles).T
        rows["tile"] = rows["previous"] = rows["origin"] = tiles
    return world.build_many(mould.fixed, count, columns)


def _many_like(sample: Any, count: int, varying: Varying | None, content: dict[str, Any]) -> Any:
    """Rows of a component, or its maker. None if some value is not plainly in order."""
    cls: type = type(sample)
    own = {}
    for keyword, key, declared, _ in varying.given if varying else ():
        if key is not None and isinstance(values := content[keyword][key], np.ndarray):
            low, high = bounds_of(declared.options)
            if values.ndim != 1 or values.dtype.kind not in _KINDS.get(declared.type, ""):
                return None
            if not max(low, -(2**53)) <= values.min() <= values.max() <= min(high, 2**53):
                return None
            own[declared.name] = values
    if own and hasattr(cls, "__post_init__"):
        return None
    if component_options(cls).columnar:
        rows = rows_like(sample, count)
        for name, values in own.items():
            rows[name] = values
        return rows
    copy = copier(freeze(sample))
    if not own:
        return lambda _: copy()
    columns = {name: values.astype(type(getattr(sample, name))) for name, values in own.items()}

    def make(index: int) -> Any:
        component = copy()
        for name, values in columns.items():
            object.__setattr__(component, name, values.item(index))
        return component

    return make


@gc_paused()
def remove_many(world: World, entities: Entities) -> None:
    """`world.remove` for each."""
    given = entity_array(entities, "remove_many")
    listed = (given if (given[1:] > given[:-1]).all() else np.unique(given)).tolist()
    if not world.has_any(TileMap) or are_inconspicuous(world, given):
        world.remove_alike(listed)
    else:
        for entity in listed:
            world.remove(entity)
