"""The images that `Look`s name."""

from ...components.look import ImageName, ImageRequests
from ...ecs import World
from ...ecs.schema.nodes import Node, Place, Problems
from ..io.images import ImageFile, Images
from ..loading.assembly import POPULATE, Assembly, section
from ..loading.documents import beside


def image_called(world: World, name: str) -> ImageFile | None:
    """One that content has named, or else the file that this path leads to from the working folder."""
    requests, images = world.try_resource(ImageRequests), world.try_resource(Images)
    node = (requests and requests.by_name.get(name)) or Node(name, Place("Look.image"))
    return images.get(beside(node), node.place) if images else None


@section("map", 1)
def take_requests(assembly: Assembly, _: Node) -> None:
    assembly.world.add_resource(ImageRequests(), constant=True)


@section("entities", POPULATE + 9)
def request_entities_images(assembly: Assembly, node: Node) -> None:
    """A save's entities are not made again, but their images must get the same names."""
    for entity in node.mapping().values():
        if (look := entity.value.get("Look")) and look.is_mapping and "image" in look.value:
            with Problems().gather():  # faults are reported when the entity is made
                ImageName.read(look.value["image"], assembly.reader)


@section("map", POPULATE + 98)
def read_images(assembly: Assembly, _: Node) -> None:
    """Now, so that saves and workers get them, and a missing one is a warning."""
    for name in assembly.world.resource(ImageRequests).by_name:
        image_called(assembly.world, name)
