"""Small levels as their editors write them, and an image whose tiles are known by their colours."""

import io
import json

from drafts import write
from PIL import Image

from entworld.content import load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.testing import picture

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
ORANGE, TEAL, PINK = (255, 128, 0), (0, 128, 128), (255, 0, 255)


def png(rows, scale=1):
    """From rows of colours. None is transparent."""
    image = Image.new("RGBA", (len(rows[0]), len(rows)))
    image.putdata([(*colour, 255) if colour else (0, 0, 0, 0) for row in rows for colour in row])
    image.resize((scale * image.width, scale * image.height), Image.Resampling.NEAREST).save(
        file := io.BytesIO(), "PNG"
    )
    return file.getvalue()


TILES = png(
    [[RED, GREEN, ORANGE, ORANGE, TEAL, None, PINK, PINK], [BLUE, YELLOW, ORANGE, ORANGE, None, None, PINK, TEAL]], 5
)
"""Four tiles of 10 pixels: four colours, all orange, one teal corner, and pink with a teal corner."""


def drawing(source, **keys):
    return picture(load({"map": {"file": source, **keys}})).split("\n")


def warnings_of(source, **keys):
    return [each.message for each in warnings_about(load({"map": {"file": source, **keys}}))]


def field(name, kind, value):
    return {"__identifier": name, "__type": kind, "__value": value}


def entity(kind, x, y, *fields, size=(10, 10), pivot=(0, 0), **more):
    sized = {"width": size[0], "height": size[1], "__pivot": list(pivot)}
    return {"__identifier": kind, "px": [x, y], **sized, "fieldInstances": list(fields), **more}


def tile(x, y, number, **more):
    return {"px": [x, y], "src": [10 * number, 0], "f": 0, "t": number, **more}


_DEFINITIONS = [
    {"__type": "Entities", "identifier": "Things", "uid": 1, "gridSize": 10},
    {"__type": "Tiles", "identifier": "Decor", "uid": 2, "gridSize": 10},
    {
        "__type": "IntGrid",
        "identifier": "Terrain",
        "uid": 3,
        "gridSize": 10,
        "intGridValues": [
            {"value": value, "identifier": name, "color": colour}
            for value, name, colour in [
                (1, "Walls", "#000080"),
                (2, "door", "#804000"),
                (3, "stairs", "#808080"),
                (5, "water", "#00ffff"),
            ]
        ],
    },
]
_VALUES = {".": 0, "#": 1, "+": 2, "X": 3, "~": 5}


def level(name, rows, *entities, at=(0, 0), depth=0, decor=(), auto=(), **more):
    width, height = len(rows[0]), len(rows)
    contents = [
        {"entityInstances": list(entities)},
        {"gridTiles": list(decor), "__tilesetDefUid": 9},
        {
            "intGridCsv": [_VALUES[symbol] for row in rows for symbol in row],
            "autoLayerTiles": list(auto),
            "__tilesetDefUid": 9 if auto else None,
        },
    ]
    layers = [
        {"__identifier": each["identifier"], "__type": each["__type"], "layerDefUid": each["uid"], **own}
        | {"__gridSize": 10, "__cWid": width, "__cHei": height, "__opacity": 1, "visible": True}
        for each, own in zip(_DEFINITIONS, contents)
    ]
    place = {"worldX": at[0], "worldY": at[1], "worldDepth": depth, "pxWid": 10 * width, "pxHei": 10 * height}
    return {"identifier": name, **place, "__bgColor": "#404040", "layerInstances": layers, **more}


def project(*levels, layout="Free", **more):
    tileset = {
        "uid": 9,
        "relPath": "tiles.png",
        "tileGridSize": 10,
        "enumTags": [{"enumValueId": "Solid", "tileIds": [3]}],
    }
    definitions = {
        "layers": _DEFINITIONS,
        "tilesets": [tileset],
        "entities": [{"uid": 7, "tileRenderMode": "FitInside"}],
    }
    whole = {"jsonVersion": "1.5.3", "worldLayout": layout, "defs": definitions, "levels": list(levels), **more}
    return json.dumps(whole, indent=1, ensure_ascii=False)


def ldtk(*levels, **more):
    write("tiles.png", TILES)
    return write("world.ldtk", project(*levels, **more))
