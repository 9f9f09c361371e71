"""A file with both sides' networks for one field, and the bundled ones."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..components.battle import SIDES
from ..components.zones import ZoneGraph
from ..ecs.fields import Array
from ..ecs.source import Place, error_at
from ..systems.nn_command import Network
from ..systems.nn_command.situation import InputSet, input_names
from .archives import check_field, field_mismatch, read_archive, write_archive

KIND, FORMAT = "networks", 1
BUNDLED = Path(__file__).parent / "networks"


@dataclass(frozen=True, slots=True)
class NetworkFile:
    networks: tuple[Network, ...]
    """Blue's and red's."""
    origin: dict[str, Any] = field(default_factory=dict)
    """How they were made: the command, the seed, the settings."""


def network_arrays(prefix: str, network: Network) -> dict[str, Array]:
    return {f"{prefix}_{index}": weights for index, weights in enumerate(network.layers)}


def network_from(prefix: str, arrays: dict[str, Array], input_set: InputSet) -> Network:
    layers: list[Array] = []
    while f"{prefix}_{len(layers)}" in arrays:
        layers.append(np.ascontiguousarray(arrays[f"{prefix}_{len(layers)}"], np.float32))
    return Network(tuple(layers), input_set)


def write_networks(path: Path, graph: ZoneGraph, contents: NetworkFile) -> None:
    header = {"field": graph.outline(), "inputs": contents.networks[0].input_set, "origin": contents.origin}
    arrays = {key: each for pair in zip(SIDES, contents.networks) for key, each in network_arrays(*pair).items()}
    write_archive(path, KIND, FORMAT, header, arrays)


def read_networks(path: Path, graph: ZoneGraph, asked_at: Place | None = None) -> NetworkFile:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    header, arrays = read_archive(path, KIND, FORMAT, asked_at)
    check_field(header, graph, path, asked_at)
    input_set: Any = header.get("inputs")
    if input_set in get_args(InputSet) and all(each.dtype.kind == "f" for each in arrays.values()):
        networks = tuple(network_from(side, arrays, input_set) for side in SIDES)
        if all(_fits(network, graph) for network in networks):
            return NetworkFile(networks, header.get("origin", {}))
    raise error_at(asked_at or str(path), f"{path} is damaged: its weights do not make two networks for this field")


def _fits(network: Network, graph: ZoneGraph) -> bool:
    width = len(input_names(graph, network.input_set))
    for weights in network.layers:
        if weights.ndim != 2 or len(weights) != width + 1 or not np.isfinite(weights).all():
            return False
        width = weights.shape[1]
    return width == len(graph.roads)


def bundled_networks(graph: ZoneGraph) -> NetworkFile | None:
    """The networks that come with the package for a field with these zones and roads."""
    for path in sorted(BUNDLED.glob("*.npz")):
        if not field_mismatch(read_archive(path, KIND, FORMAT)[0].get("field"), graph):
            return read_networks(path, graph)
    return None
