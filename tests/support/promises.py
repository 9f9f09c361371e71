"""What a release promises, as lines of text. A later one may have more lines, but must have these."""

import ast
import csv
import importlib
import inspect
import json
import re
import textwrap
import zlib
from enum import Enum
from pathlib import Path

import click

from entworld.components import Health, TileMap
from entworld.components.layers import LayerSpecs
from entworld.content.loading.documents import bundled
from entworld.ecs.definitions import component_options, mark_of
from entworld.ecs.schema.reading import content_fields
from entworld.systems.siege.fire import Shot
from entworld.systems.space import layer
from entworld.systems.squad_tactics.choice import Choice, ScoredOption
from entworld.tools.cli import entworld
from entworld.tools.embedding import poses, tiles

DOCS = Path(__file__).parents[2] / "docs"
OUTPUTS = {
    "run.json": "run town.yaml --trust --ticks 30 --json --trace trace.jsonl --metrics metrics.csv "
    "--table passages --table events --measure Position.x",
    "battle.json": "run field.yaml --json --metrics battle.csv",
    "match.json": "match field.yaml --matches 2 --workers 1 --json --out match.csv",
    "sweep.txt": "sweep town.yaml --trust --ticks 5 --vary guests=[1] --workers 1 --out sweep.csv",
    "exploit.json": "exploit field.yaml hold --generations 1 --matches 2 --workers 1 --json --out counter.npz",
}
"""Commands by the file that gets their standard output."""
_OF_TILES = ("terrain", "cost", "locked", "closed", "walkable")


def table_in_the_manual(heading):
    """The names in the second column of a table of api.md, by the one in the first."""
    section = (DOCS / "api.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    section = section.split("\n| Of |")[0]
    rows = re.findall(r"^\| `([\w.]+)` \|([^|]*)", section, re.M)
    return {key: re.findall(r"`(\w+)`", names) for key, names in rows}


def python_names():
    members = table_in_the_manual("Members")
    for module, names in table_in_the_manual("Names").items():
        for name in names:
            value, path = getattr(importlib.import_module(module), name), f"{module}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _members(value, path, members.get(name, []))
            elif callable(value):
                yield from _parameters(value, path)


def results():
    """The fields of what `why` and `shots` return, whose classes have no public name."""
    for of, cls in (("why()", Choice), ("why().options[]", ScoredOption), ("shots()[]", Shot)):
        yield from (f"{of}.{name}" for name in cls.__dataclass_fields__)


def _members(cls, path, listed):
    if issubclass(cls, Enum):
        yield from (f"{path}.{member.name} = {member.value}" for member in cls)
    if mark_of(cls) and mark_of(cls).kind == "component" and not component_options(cls).internal:
        yield from (f"{path}.{each.name}" for each in content_fields(cls).values())
    for name in listed:
        if hasattr(cls, name) or name in _attributes(cls):
            yield f"{path}.{name}"
        if inspect.isfunction(method := getattr(cls, name, None)):
            yield from _parameters(method, f"{path}.{name}")


def _attributes(cls):
    """Those that instances get, and the class does not have."""
    found = set(getattr(cls, "__dataclass_fields__", ()))
    for base in (each for each in cls.__mro__ if each.__module__.startswith("entworld")):
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base))))
        found |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    return found


def _parameters(function, path):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    required = [each for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
    yield f"{path}() needs {len(required)}"
    for place, each in enumerate(parameters, 1):
        if "VAR" in each.kind.name:
            yield f"{path}({'*' if each.kind is each.VAR_POSITIONAL else '**'})"
            continue
        is_tuned = path.startswith("entworld.tools.training") and path.endswith("__init__")
        default = f" = {each.default!r}" if isinstance(each.default, str | int | float | None) and not is_tuned else ""
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{path}({place}: {'_' if each.kind is each.POSITIONAL_ONLY else each.name}{default})"
        else:
            yield f"{path}({each.name}{default})"


def command_lines():
    context = click.Context(entworld)
    for name in entworld.list_commands(context):
        parameters = entworld.get_command(context, name).params
        yield f"entworld {name} needs {sorted(each.name for each in parameters if each.required)}"
        for each in parameters:
            for flag in each.opts if isinstance(each, click.Option) else [each.name.upper()]:
                yield f"entworld {name} {flag}{' (flag)' * getattr(each, 'is_flag', False)}"
                yield from (f"entworld {name} {flag} {choice}" for choice in getattr(each.type, "choices", ()))


def content_names():
    """From the reference, which another test holds to the declarations."""
    yield from (f"scenario {name}" for name in bundled())
    section = entry = ""
    for line in (DOCS / "reference.md").read_text("utf-8").splitlines():
        if line.startswith("## "):
            section, entry = line[3:].lower(), ""
        elif line.startswith("### "):
            entry = line[4:].strip("`") + " "
            yield f"{section}: {entry}".strip()
        elif found := re.match(r"\| (?:\w+ \| )?`(\w+)`", line):
            yield f"{section}: {entry}{found[1]}"


def surface():
    return {*python_names(), *results(), *command_lines(), *content_names()}


def contents_of(world):
    """Where everything is and what it holds, the ground, and the layers, as JSON would give them back."""
    found = {"tick": world.tick, "names": sorted(world.names())}
    if world.has_any(TileMap):
        found["poses"] = {each.name: [each.at, each.facing, each.holds] for each in poses(world)}
        found["health"] = {world.name_of(entity): each.points for entity, each in world.query(Health)}
        found["tiles"] = {name: zlib.crc32(repr(getattr(tiles(world), name).tolist()).encode()) for name in _OF_TILES}
    if specs := world.try_resource(LayerSpecs):
        found["layers"] = {name: layer(world, name).round(9).tolist() for name in specs.by_name}
    return json.loads(json.dumps(found))


def keys_in(path):
    """The columns of a table, or the paths to the values of JSON, without users' names and the details of events."""
    lines = path.read_text("utf-8").splitlines()
    if path.suffix == ".csv":
        return set(next(csv.reader(lines)))

    def paths(value, before):
        if isinstance(value, dict) and not before.endswith("events"):
            for key, each in value.items():
                yield from paths(each, f"{before}.{'NAME' if before in ('.ents', '.items') else key}")
        yield before

    return {each for line in lines for each in paths(json.loads(line), "")}
