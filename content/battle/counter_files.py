"""A file with the scripts that `exploit` found, one for each side. They play any field."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...components.battle.state import SIDES
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place
from ...systems.nn_command.scripts import GENES, Scripts
from ..io.archives import write_archive
from .field_archives import numbers_in, reading_for_fields, ties_to

KIND, FORMAT = "counters", 1


def write_counters(path: Path, genes: Array, origin: Mapping[str, Any]) -> None:
    """`genes` are `[side, gene]`."""
    write_archive(path, KIND, FORMAT, {**ties_to([]), "origin": origin}, {"genes": genes})


def read_counter(path: Path, side: int, asked_at: Place | None = None) -> Scripts:
    with reading_for_fields(path, KIND, FORMAT, [], asked_at) as (_, arrays):
        return Scripts(numbers_in(arrays, "genes", (len(SIDES), GENES), 0, 1, float)[[side]])
