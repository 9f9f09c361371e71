"""A JSON Schema for scenarios and packs, so that editors can complete and underline as one types.

It allows all that loading does. What needs the map or other files, only `entworld check` can tell.
"""

import sys
import typing
from typing import Any

from ...components.battle.plan import Rules
from ...components.layers import LayerSpec
from ...components.minds import Condition, Score, Step
from ...components.places import Goal, Tile
from ...components.tilemap import MAX_OPEN_TICKS, Terrain, TileSpec
from ...components.work import Job
from ...ecs import PrototypeName
from ...ecs.definitions import is_ours
from ...ecs.fields import Field, Options
from ...ecs.registry import Registry, bare
from ...ecs.schema.distributions import DISTRIBUTIONS
from ...ecs.schema.hints import unaliased
from ...ecs.schema.prototypes import Prototypes
from ...ecs.schema.reading import content_fields
from ..loading.documents import FORMAT
from ..loading.gathering import MANIFEST_KEYS
from ..loading.scenario import builders
from ..sections import battle
from ..sections.factions import FactionSpec
from ..sections.map_names import Link
from ..sections.sliders import SliderSpec
from .declarations import choices_of, doc_of, is_record, is_union, visible

Schema = dict[str, Any]
_TEXT: Schema = {"type": ["string", "number", "boolean"]}  # to an editor, `no` and `010` may not be text
_PARAMETER: Schema = {"type": "string", "pattern": r"\$\{.*\}"}
_NULL: Schema = {"type": "null"}
_KINDS = {Step: "step", Condition: "condition", Score: "score"}


def json_schema(registry: Registry) -> Schema:
    return _Maker(registry).whole()


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _any(*options: Schema) -> Schema:
    return {"anyOf": list(options)}


def _about(description: str, schema: Schema) -> Schema:
    wrapped = {"allOf": [schema]} if "$ref" in schema else schema  # whatever stands beside a $ref is ignored
    return {**wrapped, "description": description} if description else schema


def _object(properties: dict[str, Schema], others: Schema | bool = False) -> Schema:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": others}


def _named(each: Schema) -> Schema:
    return _any(_object({}, each), _PARAMETER)


def _several(each: Schema) -> Schema:
    """One value stands for a list of one."""
    return _any({"type": "array", "items": each}, each, _NULL, _PARAMETER)


def _suggesting(names: list[str]) -> Schema:
    return _any({"enum": names}, _TEXT) if names else _TEXT


class _Maker:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._definitions: dict[str, Schema] = {}
        self._records: dict[type, str] = {}

    def whole(self) -> Schema:
        distributions = _object({name: _several(_TEXT) for name in DISTRIBUTIONS}) | {"type": "object"}
        self._definitions |= {
            "drawn": _any({"type": "string", "pattern": r"^\s*[-+.0-9]"}, _PARAMETER, distributions),
            "prototype": _suggesting(list(visible(self._registry, "prototype"))),
            "position": _any({"type": "array", "minItems": 2, "maxItems": 3}, _TEXT),
            "goal": _any(
                {"type": "array"}, _TEXT, _object(dict.fromkeys(("nearest", "quickest"), _several(_ref("goal"))))
            ),
            "step": self._by_name("step"),
            "condition": _several(self._by_name("condition")),
            "score": _several(_any(self._by_name("score"), self._value(float))),
        }
        entity = self._entity_keys()
        self._definitions["entity"] = _any(_object(entity), _PARAMETER)
        self._definitions["patch"] = _object(entity | {"append": _named({}), "replace": _named({}), "remove": {}})
        return {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "An entworld scenario or pack",
            **_object(self._top_level()),
            "definitions": self._definitions,
        }

    def _top_level(self) -> dict[str, Schema]:
        sections = {key: _about(doc_of(sys.modules[build.__module__]), {}) for _, key, build in builders()}
        systems = list(visible(self._registry, "system"))
        actions = {"tick": self._value(int, Options(min=1))} | self._arguments("action")
        actions["spawn"] = _about(actions["spawn"]["description"], _object(self._entity_keys() | {"name": _TEXT}))
        return sections | {
            "format": _about("The version of the format.", {"enum": [FORMAT, str(FORMAT)]}),
            "description": _about("One line, for people.", _TEXT),
            "pack": _about("The manifest of a pack.", _object(dict.fromkeys(MANIFEST_KEYS, _several(_TEXT)))),
            "seed": _about("The same seed gives the same run.", self._value(int)),
            "ticks": _about("How long a run lasts at most.", self._value(int, Options(min=0))),
            "params": _about("Values to use as ${name}, and to change with --set.", _named({})),
            "include": _about("Files, folders and bundled scenarios to load first.", _several(_TEXT)),
            "plugins": _about("Python files, modules and installed plugins. They need --trust.", _several(_TEXT)),
            "systems": _about(
                "false switches a system off, and a name runs another in its place.",
                _object(dict.fromkeys(systems, _TEXT), _TEXT),
            ),
            "prototypes": _about("Kinds of entity, by name.", _named(_ref("entity"))),
            "patch": _about("Changes to prototypes of other packs.", _named(_ref("patch"))),
            "entities": _about("What is in the world at the start, by name.", _named(_ref("entity"))),
            "timeline": _about("Actions, each at the start of its tick.", _several(_object(actions))),
            "factions": _about("The sides that ents can be on, by name.", _named(self._value(FactionSpec))),
            "jobs": _about("Kinds of job, by name.", _named(self._value(Job))),
            "layers": _about("Numbers on the tiles, by name.", _named(self._value(LayerSpec))),
            "charts": _about("By title, the metrics and fields that the viewer draws.", _named(_several(_TEXT))),
            "sliders": _about(
                "By parameter, the range of its slider in the window.",
                _named({"anyOf": [self._value(SliderSpec), _several(self._value(float))]}),
            ),
            "resources": _about(
                "The first values of plugins' resources.",
                _object(
                    {
                        bare(name): self._value(cls)
                        for name, cls in self._registry["resource"].items()
                        if not is_ours(cls)
                    },
                    True,
                ),
            ),
            "map": _about("The tiles, and the names of their parts.", self._map()),
            "battle": _about(
                "A field and two forces.",
                _object({key: {} for key in battle.KEYS} | {"rules": self._value(Rules)}, True),
            ),
        }

    def _map(self) -> Schema:
        position, drawing = _ref("position"), _several(_TEXT)
        door = _object(
            {
                "at": position,
                "locked": self._value(bool),
                "key": _ref("prototype"),
                "closed": self._value(bool),
                "closes_after": self._value(int | None, Options(min=1, max=MAX_OPEN_TICKS)),
            }
        )
        on_a_tile = _object({"tile": self._value(Terrain)}, True) | {"required": ["is", "tile"]}
        meaning = _any(_several(_ref("prototype")), self._value(TileSpec), _ref("entity"), on_a_tile)
        pair = _any({"type": "array", "items": position, "minItems": 2, "maxItems": 2}, _PARAMETER)
        plan = {"rooms": _named(drawing), "doors": {}, "stairs": _several(pair), "places": _named(position)}
        return _object(
            {
                "floors": _about("A drawing for each floor, the lowest first.", _named(drawing)),
                "file": _about("A Moving AI .map, or a Tiled .tmx, .tmj or .json.", _TEXT),
                "metres_per_pixel": _about("The scale of a .png. Without it, a pixel is a tile.", self._value(float)),
                "size": _about("The width and height of an open field.", self._value(list[int], Options(min=1))),
                "plan": _about("Rooms joined by doors.", _object(plan)),
                "legend": _about("What other characters of the drawing stand for.", _named(meaning)),
                "classes": _about("What the classes, layers and tile numbers of a level are.", _named(meaning)),
                "groups": _about("What the groups of a Tiled map are.", {"enum": ["floors", "layers"]}),
                "tile_collisions": _about(
                    "Whether the collision shapes of Tiled's tiles are walls.", {"type": "boolean"}
                ),
                "world": _about("Which world of an LDtk project to read.", _TEXT),
                "levels": _about("Which levels of an LDtk project to read.", _several(_TEXT)),
                "grid": _about("The pixels of a tile, in an LDtk project.", {"type": "integer", "minimum": 1}),
                "rooms": _about("Names the room that has a tile.", _named(position)),
                "areas": _about("Names a rectangle by two corners.", _named(pair)),
                "places": _about("Names a tile.", _named(position)),
                "doors": _about("Names a door, and may lock or close it.", _named(_any(position, door))),
                "moves": _about("8 allows diagonal steps.", _any({"enum": [4, 8, "4", "8"]}, _PARAMETER)),
                "links": _about("Ways between tiles, each with a duration.", _several(self._value(Link))),
                "stairs": _about("Joins pairs of tiles.", _several(pair)),
            }
        )

    def _entity_keys(self) -> dict[str, Schema]:
        keys = {
            "is": _about("The prototype or prototypes that it inherits from.", _several(_ref("prototype"))),
            "count": _about("How many to make. They are named NAME-1, NAME-2 and so on.", self._value(int)),
        }
        for key, (cls, name) in Prototypes(self._registry).short_forms().items():
            keys[key] = self._field(content_fields(cls)[name])
        for name, cls in visible(self._registry, "component").items():
            keys[name] = _about(doc_of(cls), _any(self._record(cls), self._value(bool)))
        return keys

    def _arguments(self, kind: str) -> dict[str, Schema]:
        """Each definition takes its fields as a mapping, or else the value of its first."""
        found = {}
        for name, cls in visible(self._registry, kind).items():
            forms = [self._record(cls), *(self._field(each) for each in list(content_fields(cls).values())[:1])]
            found[name] = _about(doc_of(cls), _any(*forms))
        return found

    def _by_name(self, kind: str) -> Schema:
        arguments = self._arguments(kind)
        qualified: Schema = {"patternProperties": {":": {}}}
        return _any(_object(arguments) | qualified | {"type": "object"}, {"enum": list(arguments)}, _PARAMETER)

    def _record(self, cls: type) -> Schema:
        if cls not in self._records:
            self._records[cls] = name = f"{cls.__name__}{len(self._records)}"  # two packs may use one name
            self._definitions[name] = _object({key: self._field(each) for key, each in content_fields(cls).items()})
        return _ref(self._records[cls])

    def _field(self, declared: Field) -> Schema:
        return _about(declared.options.doc, self._value(declared.type, declared.options))

    def _value(self, kind: Any, options: Options | None = None) -> Schema:
        kind = unaliased(kind)
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if kind is int or kind is float:
            bounds = {"minimum": options.min, "maximum": options.max} if options else {}
            number = {"type": "integer" if kind is int else "number"} | {
                k: v for k, v in bounds.items() if v is not None
            }
            return _any(number, _ref("drawn"))
        if kind is bool:
            return _any({"type": "boolean"}, {"enum": ["yes", "no", "on", "off", "true", "false"]}, _PARAMETER)
        if choices := choices_of(kind):
            return _any({"enum": choices}, _PARAMETER)
        if is_union(kind):
            return _any(*(self._value(each, options) for each in arguments))
        if origin is dict:
            return _named(self._value(arguments[1], options))
        if origin in (list, set, frozenset) or (origin is tuple and arguments[-1] is Ellipsis):
            return _several(self._value(arguments[0], options))
        if is_record(kind):
            return _any(self._record(kind), _PARAMETER)
        special = _KINDS | {Goal: "goal", Tile: "position", PrototypeName: "prototype"}
        if kind in special:
            return _ref(special[kind])
        return _TEXT if kind is str else _NULL if kind is type(None) else {}
