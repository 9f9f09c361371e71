"""`load`: opens a scenario or a save, whichever it is given."""

from ..ecs import World
from ..ecs.gc_pause import gc_paused
from .loading.scenario import Mods, Source, assemble, gather
from .loading.settings import Settings
from .saves.saving import is_save, open_save


@gc_paused()
def load(
    source: Source,
    *,
    seed: int | None = None,
    plugins: object = (),
    mods: Mods = (),
    set: Settings = (),
    trust: bool = False,
    agents: int | None = None,
) -> World:
    """Make a world from a bundled name, a file, a pack's folder or a dict.

    `set` changes values by their dotted paths. `trust` lets the scenario import its own `plugins`.
    `agents` is the number of rows to take from a Moving AI `.scen` file.
    Raises `ContentError`, with every fault that was found.
    """
    if agents is None and is_save(source):
        return open_save(source, seed=seed, plugins=plugins, mods=mods, set=set, trust=trust)
    name, documents, problems = gather(source, mods, set, agents)
    return assemble(name, documents, seed=seed, plugins=plugins, trust=trust, problems=problems)
