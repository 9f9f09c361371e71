"""A file with both sides' networks for one field, and the bundled ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place
from ...systems.nn_command.network import Network
from ...systems.nn_command.situation import InputSet, input_names
from ..io import files
from ..io.archives import read_archive, write_archive
from .field_archives import field_mismatch, numbers_in, reading_for_field

KIND, FORMAT = "networks", 1
MAX_WEIGHTS = 1_000_000
"""Of one network. A checkpoint holds up to two hundred, and must stay within the limit of an archive."""
LARGEST_WEIGHT = 1e12
"""No sum of such weights overflows."""
BUNDLED = files.BUNDLED / "networks"


@dataclass(frozen=True, slots=True)
class NetworkFile:
    networks: tuple[Network, ...]
    """Blue's and red's."""
    origin: dict[str, Any] = field(default_factory=dict)
    """How they were made: the command, the seed, the settings."""


def network_arrays(prefix: str, network: Network) -> dict[str, Array]:
    return {f"{prefix}_{index}": weights for index, weights in enumerate(network.layers)}


def network_from(prefix: str, arrays: Mapping[str, Array], input_set: Any, graph: ZoneGraph) -> Network:
    """Raises `ValueError` with the reason, unless the arrays make a network for this field."""
    if input_set not in get_args(InputSet):
        raise ValueError("it does not say which inputs its networks read")
    layers: list[Array] = []
    width = len(input_names(graph, input_set))
    while (name := f"{prefix}_{len(layers)}") in arrays:
        units = arrays[name].shape[-1] if arrays[name].ndim else 0
        layers.append(numbers_in(arrays, name, (width + 1, max(units, 1)), -LARGEST_WEIGHT, LARGEST_WEIGHT))
        width = units
    if not layers or width != len(graph.roads):
        raise ValueError(f"the layers of '{prefix}' do not end in an output for each of {len(graph.roads)} roads")
    if sum(layer.size for layer in layers) > MAX_WEIGHTS:
        raise ValueError(f"'{prefix}' has more weights than the limit of {MAX_WEIGHTS:,}")
    return Network(tuple(layers), input_set)


def write_networks(path: Path, graph: ZoneGraph, contents: NetworkFile) -> None:
    header = {"field": graph.outline(), "inputs": contents.networks[0].input_set, "origin": contents.origin}
    write_archive(path, KIND, FORMAT, header, _arrays_of(contents.networks))


def _arrays_of(networks: tuple[Network, ...]) -> dict[str, Array]:
    return {key: each for pair in zip(SIDES, networks) for key, each in network_arrays(*pair).items()}


def read_networks(path: Path, graph: ZoneGraph, asked_at: Place | None = None) -> NetworkFile:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    with reading_for_field(path, KIND, FORMAT, graph, asked_at) as (header, arrays):
        networks = tuple(network_from(side, arrays, header.get("inputs"), graph) for side in SIDES)
        if strays := arrays.keys() - _arrays_of(networks).keys():
            raise ValueError(f"'{min(strays)}' is no layer of either network")
        return NetworkFile(networks, header.get("origin", {}))


def bundled_networks(graph: ZoneGraph) -> NetworkFile | None:
    """The networks that come with the package for a field with these zones and roads."""
    for path in sorted(BUNDLED.glob("*.npz")):
        if not field_mismatch(read_archive(path, KIND, FORMAT)[0].get("field"), graph):
            return read_networks(path, graph)
    return None
