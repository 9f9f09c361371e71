"""Kernels find the parts of a battle by row, so none may leave its table, nor be put into it later."""

from ...components.battle.state import Force, March, MatchState, Order, Soldier, Squad, Volley
from ...ecs import Entity, Refused, World, on_add, on_remove

_PLACES: dict[type, tuple[type, str]] = {Squad: (MatchState, "end_squad"), Soldier: (Squad, "end_soldier")}


def _has_one_too_many(world: World, cls: type) -> bool:
    """Whether a squad or a soldier was added that the set-up has no place for."""
    if cls not in _PLACES:
        return False
    owner, end = _PLACES[cls]
    return bool(len(world.table(cls)) > world.table(owner)[end].max(initial=0))


def _stays(cls: type) -> object:
    def refuse(world: World, entity: Entity) -> None:
        if not _has_one_too_many(world, cls):
            raise Refused(f"{world.name_of(entity)} is part of a battle; to kill a soldier, set its health to 0")

    refuse.__name__ = f"keep_{cls.__name__.lower()}"
    return on_remove(cls)(refuse)


def _is_closed(cls: type) -> object:
    def refuse(world: World, entity: Entity) -> None:
        if _has_one_too_many(world, cls):
            world.discard(entity, cls)
            raise Refused(f"a battle makes every {cls.__name__} at its start; list more under `reinforcements`")

    refuse.__name__ = f"admit_{cls.__name__.lower()}"
    return on_add(cls)(refuse)


KEEP_MATCH, KEEP_FORCE, KEEP_SQUAD, KEEP_SOLDIER = map(_stays, (MatchState, Force, Squad, Soldier))
KEEP_ORDER, KEEP_MARCH, KEEP_VOLLEY = map(_stays, (Order, March, Volley))
ADMIT_SQUAD, ADMIT_SOLDIER = map(_is_closed, _PLACES)
