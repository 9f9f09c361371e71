"""Warnings about sprite sheets."""

from collections.abc import Iterator

from ...components.look import Look
from ...ecs import World
from ...ecs.schema.nodes import Problem
from ..sections.looks import image_called


def frames_off_their_sheets(world: World) -> Iterator[Problem]:
    told = set()
    for entity, look in world.query(Look):
        if look.frame and (image := image_called(world, look.image) if look.image else None) and image not in told:
            columns, rows = image.size[0] // look.frame[0], image.size[1] // look.frame[1]
            last, facings = max([0, *(n for each in look.frames.values() for n in each)]), max(len(look.facings), 1)
            if not columns or last // columns + facings > rows:
                told.add(image)
                needs = f"{world.name_of(entity)} needs frame {last} for {facings} facing{'s' * (facings > 1)}"
                yield Problem(image.asked_at, f"{needs}, but {look.image} has only {columns} by {rows} frames")
