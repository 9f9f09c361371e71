"""Past each limit of docs/limits.md, a command stops with an error, quickly and in little memory."""

import base64
import json
import multiprocessing
import sys
import zipfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import growth
import numpy as np
import pytest
from commands import capped_entworld
from drafts import CORRIDOR, errors_in, errors_of, load_text, write
from levels import TILES
from samples import LDTK, MAP, TMX

from entworld.content import ContentError
from entworld.content.io.archives import write_archive

MB = 2**20
BOMB = base64.b64encode(zlib.compress(bytes(50_000_000), 1)).decode()


def battle(**keys):
    forces = {"blue": {"base": "a"}, "red": {"base": "b"}}
    field = {"zones": {"a": {"at": [0, 0]}, "b": {"at": [9, 0]}}, "roads": [["a", "b"]], "forces": forces}
    forces["blue"] |= keys.pop("blue", {})
    return json.dumps({"prototypes": keys.pop("prototypes", {}), "battle": field | keys})


def sparse(size, start=b""):
    def make(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)

    return make


def packed_zeros(megabytes, method, claimed=None):
    def make(path):
        with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
            with archive.open("header.npy", "w") as member:
                for _ in range(megabytes):
                    member.write(bytes(MB))
            archive.getinfo("header.npy").file_size = claimed or megabytes * MB

    return make


def trips(path):
    write("town.map", MAP)
    path.write_text("0 town.map 5 3 0 0 2 2 3\n" * 1_000_001)


def many_files(path):
    for number in range(1001):
        write(f"many/{number}.yaml", "")
    write(path, "include: many")


def chain_of_files(path):
    for number in range(40):
        write(f"{number}.yaml", f"include: {number + 1}.yaml")


def doubling(template, first, levels):
    return "\n".join([first, *(template.format(n=level + 1, before=level) for level in range(levels))]) + "\n"


def layers(count, side):
    data = base64.b64encode(zlib.compress(bytes(4 * side * side), 1)).decode()
    layer = f'<layer width="{side}" height="{side}"><data encoding="base64" compression="zlib">{data}</data></layer>'
    return TMX.replace("<group ", layer * count + "<group ")


def with_anna(keys, **sections):
    return json.dumps(
        {"map": {"size": [1100, 2]}, "entities": {"anna": {"is": "ent", "at": [0, 0], **keys}}} | sections
    )


def floor_plan(path):
    write("plan.png", TILES)
    write(path, json.dumps({"map": {"file": "plan.png", "classes": {f"#{n:06}": "floor" for n in range(65)}}}))


def archers(count):
    bows = [{"bow": {"damage": 1 + number, "best": [0, 1], "reach": 1000}} for number in range(count)]
    ents = {f"a{x}": {"is": "ent", "at": [x, 0], "Armed": {"weapons": bow}} for x, bow in enumerate(bows)}
    return with_anna({}, entities=ents)


HUGE = 2**63 - 1
TOO_MUCH = {
    "a file": ("s.yaml", sparse(64 * MB + 1), "s.yaml: larger than the limit of 64 MB"),
    "a huge file": ("s.yaml", sparse(4096 * MB), "s.yaml: larger than the limit of 64 MB"),
    "values": ("s.yaml", f"a: [{'1,' * 2_000_000}]", "the file has more than 2,000,000 values"),
    "files": ("s.yaml", many_files, "s.yaml:1:10: more than 1000 files are included"),
    "includes": ("0.yaml", chain_of_files, "32.yaml:1:10: includes, packs or folders go more than 32 deep"),
    "nesting": ("s.yaml", "a: " + "[" * 65 + "]" * 65, "nested more than 64 deep"),
    "aliases": ("s.yaml", doubling("a{n}: &a{n} [*a{before}, *a{before}]", "a0: &a0 x", 40), "aliases expand to more"),
    "deep aliases": ("s.yaml", doubling("a{n}: &a{n} [*a{before}]", "a0: &a0 x", 99), "nested more than 64 deep"),
    "an alias of itself": ("s.yaml", "a: &a [*a]", "has no anchor &a that ends before it"),
    "text parameters": (
        "s.yaml",
        "seed: ${a40}\n" + doubling("  a{n}: ${{a{before}}}${{a{before}}}", "params:\n  a0: " + "x" * 999, 40),
        "parameters expand to more",
    ),
    "ancestors": (
        "s.yaml",
        CORRIDOR + doubling("  p{n}: {{is: p{before}}}", "prototypes:\n  p0: {}", 70),
        "more than 64",
    ),
    "tiles": ("s.yaml", f"map: {{floors: {{g: [{'.' * 5000}{', .' * 5000}]}}}}", "over the limit of 16,000,000 tiles"),
    "planned tiles": ("s.yaml", "map: {plan: {rooms: {a: [99999999, 99999999]}}}", "over the limit of 16,000,000"),
    "a count": ("s.yaml", CORRIDOR + "entities: {a: {count: 1000001}}", "expected at most 1000000"),
    "entities": ("s.yaml", CORRIDOR + "entities: {a: {count: 2}, b: {count: 999999}}", "more than 1,000,000 entities"),
    "a .map's header": ("s.map", "height 999999999\nwidth 999999999\nmap\n.", "over the limit of 16,000,000"),
    "trips": ("s.scen", trips, "more than 1,000,000 entities"),
    "zones": ("s.yaml", battle(zones={f"z{n}": {"at": [n, 0]} for n in range(4001)}), "at most 4000 zones"),
    "generated zones": ("s.yaml", battle(generate={"zones": 4001}), "expected at most 4000"),
    "squads": ("s.yaml", battle(blue={"squads": ["line_squad"] * 5001}), "a force has at most 5000"),
    "soldiers": (
        "s.yaml",
        battle(prototypes={"horde": {"soldiers": ["rifleman"] * 256}}, blue={"squads": ["horde"]}),
        "from 1 to 255 soldiers",
    ),
    "a save": ("s.save", sparse(1024 * MB + 1, b"PK\3\4"), "larger than the limit of 1024 MB"),
    "an unpacked save": ("s.save", packed_zeros(1, zipfile.ZIP_DEFLATED, 1025 * MB), "unpacked, it is larger than"),
    "a save that lies about its size": ("s.save", packed_zeros(500, zipfile.ZIP_DEFLATED, 100), "it is damaged"),
    "a save packed otherwise": ("s.save", packed_zeros(1, zipfile.ZIP_BZIP2), "it is damaged"),
    "a Tiled map": ("s.tmx", TMX.replace('"3" height="2" tile', '"9999" height="9999" tile'), "over the limit of 16,"),
    "a Tiled layer": ("s.tmx", TMX.replace('"Decor" width="3"', '"Decor" width="9999999"'), "unpacks to more than the"),
    "packed cells": ("s.tmx", TMX.replace("eJxjYMAOAAAYAAE=", BOMB), "it unpacks to more cells than its size"),
    "Tiled groups": ("s.tmx", TMX.replace("</map>", "<group>" * 9999 + "</group>" * 9999 + "</map>"), "nested more"),
    "an LDtk world": ("s.ldtk", LDTK.replace('"worldY": 10', '"worldY": 90000000'), "over the limit of 16,000,000"),
    "an LDtk layer": ("s.ldtk", LDTK.replace('"__cWid": 3', '"__cWid": 99999999'), "unpacks to more than the limit"),
    "LDtk levels": ("s.ldtk", '{"defs": {}, "levels": [' + "{}," * 10_000 + "{}]}", "from 1 to 10,000 levels"),
    "a shape's edges": (
        "s.tmx",
        TMX.replace('"3" height="2" tile', '"9" height="99999" tile').replace(
            'type="area" x="32" y="0" width="16" height="32"/>',
            f'type="wall"><polygon points="{"0,0 99,1599999 50,0 " * 9999}"/></object>',
        ),
        "unpacks to more than the limit",
    ),
    "colours": ("s.yaml", floor_plan, "s.yaml:1:30: a floor plan gives a meaning to at most 64 colours"),
    "factions": ("s.yaml", with_anna({}, factions={f"f{n}": {} for n in range(4097)}), "more than 4,096 factions"),
    "layers": ("s.yaml", with_anna({}, layers={f"l{n}": {} for n in range(15_000)}), "more than 64,000,000 values"),
    "weapons": ("s.yaml", archers(17), "with those of a16, the weapons' squared reaches in tiles add up to more than"),
    "exits": ("s.yaml", with_anna({"do": [{"go_to": {"quickest": [[1, 1]] * 1001}}]}), "among at most 1,000 goals"),
    "materials": (
        "s.yaml",
        with_anna({"Blueprint": {"becomes": "#", "needs": ["key"] * 1001}}),
        "at most 1,000 things",
    ),
    "ticks of work": ("s.yaml", with_anna({"Blueprint": {"becomes": "#", "ticks": HUGE}}), "expected at most"),
    "ticks of a use": ("s.yaml", with_anna({"Usable": {"ticks": HUGE}}), "expected at most"),
    "slots": ("s.yaml", with_anna({"Usable": {"slots": HUGE}}), "expected at most 1000000000"),
    "ticks of a door": (
        "s.yaml",
        "map: {floors: {g: '.+.'}, doors: {gate: {at: [1, 0], closes_after: 2000000000}}}",
        "expected at most 1000000000",
    ),
    "tiles to a pedestrian": (
        "s.yaml",
        with_anna({"Pace": {"metres_per_second": 0.01, "crowding": "weidmann"}}, units={"metres_per_tile": 0.05}),
        "crowding needs `metres_per_tile` of 0.1 or more",
    ),
    "JSON nesting": ("s.tmj", "[" * 100_000, "nested too deeply"),
    "XML entities": ("s.tmx", '<!DOCTYPE map [<!ENTITY a "aaaa">]><map>&a;</map>', "XML entities are not supported"),
}


@pytest.fixture(scope="module")
def other_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory in the way of Linux")
@pytest.mark.parametrize("what", TOO_MUCH)
def test_too_much_is_refused_under_a_cap_on_memory_and_time(other_process, what):
    name, contents, message = TOO_MUCH[what]
    contents(Path(name)) if callable(contents) else write(name, contents)
    caps = {"megabytes": 700, "seconds": 40} if what == "values" else {"megabytes": 250, "seconds": 10}
    result = other_process.submit(capped_entworld, Path.cwd(), "check", name, **caps).result()
    assert result.status == 2 and message in result.out + result.err


@pytest.mark.parametrize("name", growth.CASES)
def test_the_script_that_measures_growth_runs(name):
    assert growth.measured(growth.CASES[name][1], 9)[1] > 0


def test_no_archive_is_written_that_could_not_be_read():
    with pytest.raises(ContentError, match="larger than the limit of 1024 MB"):
        write_archive(Path("s.save"), "anything", 1, {}, {"zeros": np.broadcast_to(False, 1024 * MB)})
    assert not list(Path().iterdir())


def test_cells_of_all_layers(monkeypatch):
    monkeypatch.setattr("entworld.content.maps.levels.reading.MAX_CELLS", 1000)
    assert "or 1,000 in all" in errors_of(write("s.tmx", layers(11, 10)))[0]


def test_weapons_that_ents_share_count_once():
    world = load_text(archers(16))
    bow = {"bow": {"damage": 1, "best": [0, 1], "reach": 1000}}
    crowd = {"a": {"is": "ent", "count": 99, "in": "all", "Armed": {"weapons": bow}}}
    field = {"size": [1100, 2], "areas": {"all": [[0, 0], [1099, 1]]}}
    assert (len(world.names()), len(load_text(with_anna({}, entities=crowd, map=field)).names())) == (16, 99)


def test_an_array():
    assert "over the limit" in errors_of({"map": {"walls": np.broadcast_to(False, (10**5, 10**5))}})[0]


def test_files_that_include_each_other_are_read_once():
    write("other.yaml", "include: s.yaml\nentities: {anna: {}}")
    assert load_text("include: [other.yaml, ./other.yaml]\n" + CORRIDOR).names() == ["anna"]


def test_a_fault_that_is_inherited_in_very_many_ways_is_found_once():
    text = doubling("  p{n}: {{is: [p{before}, p{before}]}}", "prototypes:\n  p0: {is: xqz}", 50)
    assert errors_in(text + CORRIDOR) == ["s.yaml:2:12: unknown prototype 'xqz'"]


def test_a_flood_of_errors_is_cut_short():
    assert len(errors_in(CORRIDOR + "entities:\n" + "".join(f"  e{n}: {{is: x{n}}}\n" for n in range(3000)))) == 200
