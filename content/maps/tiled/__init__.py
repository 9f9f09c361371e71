"""Maps from the Tiled editor, as TMX or JSON."""

from pathlib import Path

from ....ecs.schema.nodes import Node
from ...loading.assembly import Assembly


def import_tiled(assembly: Assembly, path: Path, entries: dict[str, Node]) -> Node:
    """The scenario's `map` as the file has it. Its objects join the scenario's entities."""
    try:
        from .converting import Conversion
        from .reading import read_tiled
    except ModuleNotFoundError as error:
        raise entries["file"].error(f"Tiled maps need {error.name}: pip install 'entworld[tiled]'") from None
    return Conversion(assembly, read_tiled(path, entries["file"].place), entries).run()
