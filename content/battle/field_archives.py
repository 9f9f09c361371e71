"""What the files that are tied to battlefields have in common: networks, solutions and checkpoints."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...components.battle.zones import ZoneGraph
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place, error_at
from ..io.archives import read_archive


def ties_to(graphs: Sequence[ZoneGraph]) -> dict[str, Any]:
    """The part of a header that says which fields a file is for. With none, it is for all."""
    outlines = [graph.outline() for graph in graphs]
    return {"field": outlines[0]} if len(outlines) == 1 else {"fields": outlines}


@contextmanager
def reading_for_fields(
    path: Path, kind: str, version: int, graphs: Sequence[ZoneGraph], asked_at: Place | None = None
) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """The header and arrays of a file for these fields. A `ValueError` in the block says how the file is damaged."""
    header, arrays = read_archive(path, kind, version, asked_at)
    ties = header["fields"] if isinstance(header.get("fields"), list) else [header.get("field")]
    for graph in graphs if ties else ():
        if all(reasons := [field_mismatch(each, graph) for each in ties]):
            reason = f"another field: {reasons[0]}" if len(ties) == 1 else f"{len(ties)} other fields"
            advice = f"; `train SCENARIO --start {path} --general --rounds 0` unties it" * ("shared_road" in arrays)
            raise error_at(asked_at or str(path), f"{path} was made for {reason}{advice}")
    try:
        yield header, arrays
    except ValueError as error:
        raise error_at(asked_at or str(path), f"{path} is damaged: {error}") from None


def field_mismatch(recorded: Any, graph: ZoneGraph) -> str | None:
    """How the field that a file records differs from this one, if it does."""
    present: Any = graph.outline()
    if not isinstance(recorded, dict) or not all(isinstance(recorded.get(key), list) for key in present):
        return "it does not say which"
    for key in ("zones", "roads", "bases"):
        if len(recorded[key]) != len(present[key]):
            return f"it had {len(recorded[key])} {key}, and this one has {len(present[key])}"
    if recorded["zones"] != present["zones"] and sorted(map(str, recorded["zones"])) == sorted(present["zones"]):
        return f"it has these zones, but their order matters, and was {', '.join(map(str, recorded['zones']))}"
    for key in ("zones", "roads", "bases"):
        for number, (then, now) in enumerate(zip(recorded[key], present[key]), 1):
            if then != now:
                return f"its {key[:-1]} number {number} was {then}, and here it is {now}"
    return None


def numbers_in(
    values: Mapping[str, Any], name: str, shape: tuple[int, ...], low: float, high: float, dtype: DTypeLike = np.float32
) -> Array:
    """One of the arrays, or an entry of a header. Raises `ValueError` unless it has this shape and these bounds."""
    whole, array = np.dtype(dtype).kind == "i", np.asarray(values.get(name))
    if array.shape != shape or array.dtype.kind not in ("iu" if whole else "iuf"):
        raise ValueError(f"'{name}' should be {'whole ' * whole}numbers in the shape {shape}")
    if array.size and not low <= array.min().item() <= array.max().item() <= high:
        raise ValueError(f"'{name}' should be from {low:g} to {high:g}")
    return array.astype(dtype, order="C")
