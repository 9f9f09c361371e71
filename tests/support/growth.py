"""How time and memory grow with ten times as much of one thing: `python tests/support/growth.py [CASE...]`.

Each case writes its files into the working folder, and returns the work to be measured.
"""

import contextlib
import gc
import json
import math
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from entworld.content import load, save
from entworld.content.lint.scenario_warnings import warnings_about

CASES = {}


def case(usual):
    return lambda prepare: CASES.setdefault(prepare.__name__, (usual, prepare))


def checking(text, name="s.yaml"):
    Path(name).write_text(text, encoding="utf-8")
    return lambda: warnings_about(load(name))


def drawn(rows, more=""):
    return "map:\n  floors:\n    ground: |\n" + "".join(f"      {row}\n" for row in rows) + more


def square(tiles, symbol="."):
    side = math.isqrt(tiles - 1) + 1
    return [symbol * side] * side


def spots(count):
    side = len(square(count))
    return [(number, [number % side, number // side]) for number in range(count)]


def lines(key, entries):
    return f"{key}:\n" + "".join(f"    {entry}\n" for entry in entries)


def crowd(count):
    entities = {"guest": {"is": "ent", "count": count, "in": "hall", "do": [{"go_to": [0, 0]}]}}
    return {"map": {"floors": {"ground": square(4 * count)}, "rooms": {"hall": [0, 0]}}, "entities": entities}


@case(250_000)
def tiles(count):
    return checking(drawn(square(count)))


@case(4000)
def rooms(count):
    across = len(square(count))
    return checking(drawn(["...#" * across, "...+" * across, "...#" * across, "#+##" * across] * across))


@case(400)
def planned_rooms(count):
    doors = [f"- [[r{number}, 2, 1], [r{number + 1}, 0, 1]]" for number in range(count - 1)]
    return checking(
        "map:\n plan:\n" + lines("  rooms", (f"r{n}: [3, 3]" for n in range(count))) + lines("  doors", doors)
    )


@case(2000)
def stairs(count):
    return checking(f"map: {{floors: {{ground: {square(count, '<')}, upper: {square(count, '>')}}}}}")


@case(1000)
def places(count):
    return checking(drawn(square(count), lines("  places", (f"p{n}: {at}" for n, at in spots(count)))))


@case(2000)
def things_in_the_legend(count):
    return checking(drawn(square(count, "c"), "  legend: {c: crate}"))


@case(1000)
def listed_entities(count):
    entities = (f"e{n}: {{is: ent, at: {at}, do: [{{go_to: {at[::-1]}}}]}}" for n, at in spots(count))
    return checking(drawn(square(count), lines("entities", entities)))


@case(2000)
def counted_entities(count):
    return checking(json.dumps(crowd(count)))


@case(300)
def things_on_one_tile(count):
    return checking(drawn(["."], f"entities: {{heap: {{is: apple, count: {count}, at: [0, 0]}}}}"))


@case(300)
def prototypes(count):
    return checking(drawn(["."], lines("prototypes", (f"p{n}: {{is: ent, holds: [key]}}" for n in range(count)))))


@case(1000)
def timeline(count):
    entries = (f"- {{tick: {n + 1}, spawn: {{is: apple, name: a{n}, at: [0, 0]}}}}" for n in range(count))
    return checking(drawn(["."], lines("timeline", entries)))


@case(90)
def included_files(count):
    for number, at in spots(count):
        Path(f"{number}.yaml").write_text(f"entities: {{e{number}: {{is: apple, at: {at}}}}}", encoding="utf-8")
    return checking(drawn(square(count), lines("include", (f"- {number}.yaml" for number in range(count)))))


@case(1000)
def trips(count):
    side = len(rows := square(count))
    Path("s.map").write_text("\n".join([f"height {side}", f"width {side}", "map", *rows]), encoding="utf-8")
    return checking("".join(f"0 s.map {side} {side} {x} {y} {y} {x} 1\n" for _, (x, y) in spots(count)), "s.scen")


def tiled(cells, objects):
    side = len(square(cells))
    sizes = {"width": side, "height": side}
    points = [{"id": n + 1, "type": "apple", "x": x, "y": y, "point": True} for n, (x, y) in spots(objects)]
    layers = [{"type": "tilelayer", "name": "floor", "data": [1] * side**2, **sizes}]
    layers += [{"type": "objectgroup", "name": "things", "objects": points}]
    header = {"orientation": "orthogonal", "tilewidth": 1, "tileheight": 1, "tilesets": [{"firstgid": 1}]}
    return checking(json.dumps({**header, "layers": layers, **sizes}), "s.tmj")


@case(100_000)
def tiled_cells(count):
    return tiled(count, 1)


@case(1000)
def tiled_objects(count):
    return tiled(count, count)


@case(100)
def zones(count):
    battle = {
        "zones": {f"z{n}": {"at": [30 * n, 0]} for n in range(count)},
        "roads": [[f"z{n}" for n in range(count)]],
        "forces": {"blue": {"base": "z0"}, "red": {"base": f"z{count - 1}"}},
    }
    return checking(json.dumps({"battle": battle}))


@case(1000)
def saving_and_opening(count):
    world = load(crowd(count))
    return lambda: (save(world, "s.save"), load("s.save"))


@case(1000)
def removing_everyone(count):
    def work():
        world = load(crowd(count))
        for name in world.names():
            world.remove(world.named(name))

    return work


def measured(prepare, size):
    """CPU seconds, and the peak of memory in MB."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        work = prepare(size)
        gc.collect()
        start = time.process_time()
        work()
        seconds = time.process_time() - start
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak / 2**20


if __name__ == "__main__":
    print("| Of | Number | Seconds | MB | Time at ten times | Memory at ten times |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or CASES:
        usual, prepare = CASES[name]
        measured(prepare, 9)  # so that importing and compiling do not count
        (seconds, memory), (more_seconds, more_memory) = measured(prepare, usual), measured(prepare, 10 * usual)
        growth = f"{more_seconds / seconds:.0f} | {more_memory / memory:.0f}"
        print(f"| {name.replace('_', ' ')} | {usual:,} | {seconds:.2f} | {memory:.1f} | {growth} |", flush=True)
