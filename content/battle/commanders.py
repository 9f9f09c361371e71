"""Turns the name of a commander into the commander."""

from dataclasses import replace

from ...components.battle.zones import ZoneGraph
from ...ecs import World
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import read_float
from ...systems.nn_command.baselines import Fixed
from ...systems.nn_command.by_hand import count_mismatch
from ...systems.nn_command.command import Commander
from ..loading.documents import beside
from .counter_files import read_counter
from .network_files import BUNDLED, TRAINED, read_networks


def read_commander(world: World, node: Node, graph: ZoneGraph, side: int) -> Commander:
    """A registered name, `trained`, `net:FILE`, `counter:FILE` or `fixed:1,0.5,0`."""
    text, commanders = node.text(), world.registry["commander"]
    if qualified := commanders.try_qualify(text, node.place.pack):
        return commanders[qualified]  # type: ignore[no-any-return]
    kind, colon, argument = text.partition(":")
    if kind == "fixed" and colon:
        return _fixed(replace(node, value=argument), len(graph.roads))
    if kind == "net" and argument:
        return read_networks(beside(replace(node, value=argument)), graph, node.place).networks[side]
    if kind == "counter" and argument:
        return read_counter(beside(replace(node, value=argument)), side, node.place)
    if text == TRAINED:
        return read_networks(BUNDLED, graph).networks[side]
    if text.lower().endswith(".npz"):
        raise node.error(f"unknown commander '{text}'; for the network in that file, write net:{text}")
    message = unknown("commander", text, [*commanders.names(), TRAINED, "net:FILE", "counter:FILE", "fixed:1,0.5,0"])
    raise node.error(message if message.endswith("?") else f"{message}; one of your own needs --plugin FILE")


def commander_name(node: Node) -> str:
    """What to pass as --blue or --red to get this commander: a file's path is from the working folder."""
    kind, _, file = node.text().partition(":")
    is_file = kind in ("net", "counter") and file and node.place.line
    return f"{kind}:{beside(replace(node, value=file))}" if is_file else node.text()


def _fixed(node: Node, roads: int) -> Fixed:
    parts = [replace(node, value=part.strip()) for part in node.text().split(",") if node.text().strip()]
    coefficients = tuple(map(read_float, parts))
    if len(coefficients) != roads:
        raise node.error(f"fixed:{node.text()}: {count_mismatch(len(coefficients), roads)}")
    for part, coefficient in zip(parts, coefficients):
        if not 0 <= coefficient <= 1:
            raise part.expected("a coefficient from 0 to 1")
    return Fixed(coefficients)
