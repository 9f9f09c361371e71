"""A file of networks: the shared one, or one for each side of one field. And the bundled one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place
from ...systems.nn_command.network import Network
from ...systems.nn_command.shared_network import Layers, SharedNetwork, layer_shapes
from ...systems.nn_command.situation import InputSet, input_names
from ..io import files
from ..io.archives import write_archive
from .field_archives import numbers_in, reading_for_fields, ties_to

AnyNetwork = Network | SharedNetwork

KIND, FORMAT = "networks", 2
"""Format 2 adds the shared network. A file without it is still written as format 1, which earlier releases read."""
SHARED_INPUTS = "roads"
"""What a header says under `inputs` of the shared network. Other measures would need another name."""
MAX_WEIGHTS = 1_000_000
"""Of one network. A checkpoint holds up to two hundred, and must stay within the limit of an archive."""
LARGEST_WEIGHT = 1e12
"""No sum of such weights overflows behind sigmoid units."""
LARGEST_SHARED_WEIGHT = 1e4
"""The same for the shared network, whose units have no upper bound."""
TRAINED = "trained"
BUNDLED = files.BUNDLED / "networks" / f"{TRAINED}.npz"


@dataclass(frozen=True, slots=True)
class NetworkFile:
    networks: tuple[AnyNetwork, ...]
    """Blue's and red's. The shared network is both."""
    origin: dict[str, Any] = field(default_factory=dict)
    """How they were made: the command, the seed, the settings."""


def inputs_of(network: AnyNetwork) -> str:
    return SHARED_INPUTS if isinstance(network, SharedNetwork) else network.input_set


def network_arrays(prefix: str, network: AnyNetwork) -> dict[str, Array]:
    names = Layers._fields if isinstance(network, SharedNetwork) else range(len(network.layers))
    return {f"{prefix}_{name}": weights for name, weights in zip(names, network.layers)}


def network_from(prefix: str, arrays: Mapping[str, Array], inputs: Any, graph: ZoneGraph | None) -> AnyNetwork:
    """Raises `ValueError` with the reason, unless the arrays make a network that can play this field."""
    if inputs == SHARED_INPUTS:
        network: AnyNetwork = _shared_network(prefix, arrays)
    elif graph and inputs in get_args(InputSet):
        network = _field_network(prefix, arrays, inputs, graph)
    else:
        raise ValueError("it does not say which inputs its networks read")
    if sum(layer.size for layer in network.layers) > MAX_WEIGHTS:
        raise ValueError(f"'{prefix}' has more weights than the limit of {MAX_WEIGHTS:,}")
    return network


def _units_of(arrays: Mapping[str, Array], name: str) -> int:
    return max(arrays[name].shape[-1], 1) if name in arrays and arrays[name].ndim else 1


def _shared_network(prefix: str, arrays: Mapping[str, Array]) -> SharedNetwork:
    names, most = [f"{prefix}_{name}" for name in Layers._fields], LARGEST_SHARED_WEIGHT
    shapes = layer_shapes(_units_of(arrays, names[0]))
    return SharedNetwork(Layers(*(numbers_in(arrays, name, shape, -most, most) for name, shape in zip(names, shapes))))


def _field_network(prefix: str, arrays: Mapping[str, Array], input_set: InputSet, graph: ZoneGraph) -> Network:
    layers: list[Array] = []
    width = len(input_names(graph, input_set))
    while (name := f"{prefix}_{len(layers)}") in arrays:
        layers.append(numbers_in(arrays, name, (width + 1, _units_of(arrays, name)), -LARGEST_WEIGHT, LARGEST_WEIGHT))
        width = layers[-1].shape[1]
    if not layers or width != len(graph.roads):
        raise ValueError(f"the layers of '{prefix}' do not end in an output for each of {len(graph.roads)} roads")
    return Network(tuple(layers), input_set)


def write_networks(path: Path, graphs: Sequence[ZoneGraph], contents: NetworkFile) -> None:
    """Tied to these fields, or without any, to none."""
    inputs = inputs_of(contents.networks[0])
    header = {**ties_to(graphs), "inputs": inputs, "origin": contents.origin}
    write_archive(path, KIND, FORMAT if inputs == SHARED_INPUTS else 1, header, _arrays_of(contents.networks))


def _prefixes(inputs: Any) -> Sequence[str]:
    return ["shared"] * len(SIDES) if inputs == SHARED_INPUTS else SIDES


def _arrays_of(networks: tuple[AnyNetwork, ...]) -> dict[str, Array]:
    pairs = zip(_prefixes(inputs_of(networks[0])), networks)
    return {key: each for pair in pairs for key, each in network_arrays(*pair).items()}


def read_networks(path: Path, graph: ZoneGraph, asked_at: Place | None = None) -> NetworkFile:
    """Raises `ContentError` if the file is damaged, or is tied to other fields."""
    with reading_for_fields(path, KIND, FORMAT, [graph], asked_at) as (header, arrays):
        return networks_in(header, arrays, graph)


def networks_in(header: Mapping[str, Any], arrays: Mapping[str, Array], graph: ZoneGraph | None) -> NetworkFile:
    inputs = header.get("inputs")
    networks = tuple(network_from(prefix, arrays, inputs, graph) for prefix in _prefixes(inputs))
    if strays := arrays.keys() - _arrays_of(networks).keys():
        raise ValueError(f"'{min(strays)}' is no layer of its networks")
    return NetworkFile(networks, header.get("origin", {}))
