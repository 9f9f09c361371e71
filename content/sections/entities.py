"""`prototypes` and `entities`."""

from ...ecs.registry import BASE_PACK
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.prototypes import EntitySpec, IncompleteSpec, SharingReader
from ...ecs.schema.reading import Reader
from ...systems.timeline import read_count
from ..loading.assembly import POPULATE, Assembly, check_entity_count, section
from ..loading.documents import SETTINGS_FILE


def _is_a_setting(node: Node) -> bool:
    return node.place.file.startswith(SETTINGS_FILE) and all(
        map(_is_a_setting, node.value.values() if node.is_mapping else ())
    )


@section("entities", POPULATE - 1)
def announce_names(assembly: Assembly, node: Node) -> None:
    """Fix each `count` first, since any entity may name any other."""
    entities = {}
    check_entity_count(len(node.mapping()), node.place)
    for name, entity in node.mapping().items():
        with assembly.problems.gather():
            entries = entity.mapping()
            if entries and "is" not in entries and all(map(_is_a_setting, entries.values())):
                raise entity.error(unknown("entity", name, node.value.keys() - {name}))
            if "count" in entries or not entries or assembly.map_entities:  # a map's properties are written into it
                entity = Node(entries := dict(entries), entity.place, entity.key_place)
            if "count" in entries:
                count = read_count(entries["count"], assembly.reader)
                entries["count"] = Node(count, entries["count"].place)
                assembly.serials_to_come(name, count, entries["count"])
            else:
                assembly.names.add(name)
            entities[name] = entity
    assembly.sections["entities"] = Node(entities, node.place)


@section("prototypes", POPULATE + 10)
def check_prototypes(assembly: Assembly, _: Node) -> None:
    world = assembly.world
    for name, _node in world.registry["prototype"].items():
        is_the_users = not name.startswith(f"{BASE_PACK}:") or name in world.registry.patches
        if is_the_users and not assembly.problems.are_enough:
            with assembly.problems.gather():
                try:
                    spec = world.prototypes.get(name)
                except IncompleteSpec as error:
                    assembly.problems.found.extend(error.problems)
                    spec = error.spec
                _check_given_fields(assembly, spec)


def _check_given_fields(assembly: Assembly, spec: EntitySpec) -> None:
    """A prototype may leave a required field to its heirs, so only the fields that it gives are read."""
    reader = Reader(assembly.world, assembly.names, trial=True)
    for cls, node in spec.active.items():
        with assembly.problems.gather():
            reader.given_fields(cls, node)


def spec_of(assembly: Assembly, entity: Node) -> EntitySpec:
    if "count" in entity.mapping():
        entries = {key: entry for key, entry in entity.value.items() if key != "count"}
        entity = Node(entries, entity.place, entity.key_place)
    try:
        return assembly.world.prototypes.resolve(entity)
    except IncompleteSpec as error:
        assembly.problems.found.extend(error.problems)
        _check_given_fields(assembly, error.spec)
        raise


@section("entities", POPULATE + 20)
def make_entities(assembly: Assembly, node: Node) -> None:
    world, reader = assembly.world, SharingReader(assembly.world, assembly.names)
    for name, entity in node.mapping().items() if assembly.is_populated else ():
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            spec = spec_of(assembly, entity)
            if "count" in entity.value:
                for _ in range(entity.value["count"].value):
                    world.build(spec, stem=name, reader=reader)
            else:
                world.build(spec, name, reader=reader)
