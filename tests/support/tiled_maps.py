"""Small maps as Tiled writes them."""

from drafts import write

CLASSES = ("", "Wall", "door", "stairs_up", "stairs down", "crate", "water")
NUMBERS = {symbol: number for number, symbol in enumerate(" .#+<>cw")}
TILESET = "".join(f'<tile id="{number}" type="{name}"/>' for number, name in enumerate(CLASSES))


def tmx(*body, size='width="3" height="2"', tileset=TILESET, orientation="orthogonal"):
    head = f'<map orientation="{orientation}" {size} tilewidth="10" tileheight="10">'
    return write("m.tmx", "\n".join([head, f'<tileset firstgid="1">{tileset}</tileset>', *body, "</map>"]))


def cells(rows):
    return ",".join(str(NUMBERS[symbol]) for row in rows for symbol in row)


def layer(*rows, more=""):
    return (
        f'<layer width="{len(rows[0])}" height="{len(rows)}" {more}><data encoding="csv">{cells(rows)}</data></layer>'
    )


def objects(*attributes):
    return (
        "<objectgroup>"
        + "".join(each if "<" in each else f"<object {each}/>" for each in attributes)
        + "</objectgroup>"
    )


def properties(*given):
    return f"<properties>{''.join(each if '<' in each else f'<property {each}/>' for each in given)}</properties>"


def in_collisions(*shapes):
    group = objects(*shapes).replace("<objectgroup>", '<objectgroup name="Collisions">')
    return tmx(layer(*["....."] * 4), group, size='width="5" height="4"')
