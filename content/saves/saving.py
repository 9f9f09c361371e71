"""Saving a world, and taking it up again. A save holds the content as well as the state."""

from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground
from ...ecs import World
from ...ecs.gc_pause import gc_paused
from ...ecs.schema.nodes import ContentError, Problem, error_at
from ...ecs.state.classes import state_classes
from ...ecs.state.codec import Unfit, decode, encode
from ...ecs.state.freezing import freeze, thaw
from ...ecs.world import Ledger
from ...systems.battle.setup import seed_matches
from ...systems.siege.equipment import equip_soldiers
from ..io import files
from ..loading.compatibility import outline
from ..loading.documents import Document
from ..loading.origin import Origin
from ..loading.scenario import Mods
from ..loading.settings import Settings
from .embedded_content import EmbeddedContent
from .save_checks import check_state
from .save_files import Saved, read_save, reading, write_save

_ZIP_SIGNATURE = b"PK\x03\x04"


@gc_paused()
def save(world: World, path: str | Path) -> None:
    """Write all of a world, between two ticks, to a file that `load` takes up again."""
    try:
        write_save(Path(path), saved_from(world))
    except Unfit as error:
        raise error_at(str(path), f"cannot save: {error}") from None


@gc_paused()
def saved_from(world: World) -> Saved:
    if not world.has_any(Origin):
        raise Unfit("only a world that was loaded from a scenario can be saved")
    if world.in_tick:
        raise RuntimeError("a world cannot be saved in the middle of a tick")
    snapshot = world.snapshot()
    check_state(world, snapshot)  # a save that would not open is worse than none
    return Saved(release(), EmbeddedContent.of(world), *encode(snapshot, state_classes(world.registry)))


def is_save(source: object) -> bool:
    """Whatever its name."""
    return isinstance(source, str | Path) and files.begins_with(Path(source), _ZIP_SIGNATURE)


def open_save(
    source: Any,
    *,
    seed: int | None = None,
    plugins: object = (),
    mods: Mods = (),
    set: Settings = (),
    trust: bool = False,
) -> World:
    """Another `seed` gives new dice from here on.

    Mods and settings may change what is still to come, such as the timeline and the commanders.
    """
    saved, name = read_save(Path(source)), str(source)
    with reading(name):
        world = _world_of(saved.content, name, [], plugins, trust, populated=bool(mods or set))
    if additions := saved.content.additions(mods, set):
        start, world = world.hash(), _world_of(saved.content, name, additions, plugins, trust, populated=True)
        if world.hash() != start:
            raise error_at(name, "--set or --mod changes how the scenario starts, and a save is past its start")
    with reading(name):
        _restore(world, saved, seed)
    return world


def _world_of(
    content: EmbeddedContent, name: str, additions: list[Document], plugins: object, trust: bool, *, populated: bool
) -> World:
    try:
        return content.load(additions, plugins, trust=trust, populated=populated)
    except ContentError as error:  # the user knows the save by its file, not by its scenario
        renamed = (
            Problem(replace(each.place, file=name), each.message) if each.place.file == content.name else each
            for each in error.problems
        )
        raise ContentError(*renamed) from None


def _restore(world: World, saved: Saved, seed: int | None) -> None:
    classes = state_classes(world.registry)
    snapshot = decode(saved.state, saved.arrays, classes)
    ledger = thaw(snapshot.resources[Ledger])
    reseeded = seed is not None and seed != ledger.seed
    if reseeded:
        snapshot.resources[Ledger] = freeze(replace(ledger, seed=seed, dice={}))
    # A resource that the save lacks, from a later release or one more plugin, starts as it would in a new world.
    world.restore(replace(snapshot, resources=world.snapshot().resources | snapshot.resources))
    if outline(world) != world.ground:
        raise Unfit("its map or its battle is not the one that its scenario describes")
    check_state(world, snapshot)
    if world.has_any(Battleground):
        equip_soldiers(world)
    if reseeded and world.has_any(Battle):
        seed_matches(world, [world.seed])


def release() -> str:
    try:
        return metadata.version("entworld")
    except metadata.PackageNotFoundError:
        return "unknown"
