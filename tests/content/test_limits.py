"""Past each limit that docs/content.md states, loading stops with an error, and without using much memory."""

import base64
import tracemalloc
import zlib

import numpy as np
import pytest
from drafts import CORRIDOR, errors_in, errors_of, load_text, write
from samples import TMX

from entworld.content import load, yaml_nodes
from entworld.content.files import MAX_FILE_BYTES

BOMB = base64.b64encode(zlib.compress(bytes(50_000_000), 1)).decode()


def doubling(template, first, levels):
    return "\n".join([first, *(template.format(n=level + 1, before=level) for level in range(levels))]) + "\n"


def layers(count, side):
    data = base64.b64encode(zlib.compress(bytes(4 * side * side), 1)).decode()
    layer = f'<layer width="{side}" height="{side}"><data encoding="base64" compression="zlib">{data}</data></layer>'
    return TMX.replace("<group ", layer * count + "<group ")


TOO_MUCH = {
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
    "a .map's header": ("s.map", "height 999999999\nwidth 999999999\nmap\n.", "the header says 999999999 rows"),
    "a Tiled map": ("s.tmx", TMX.replace('"3" height="2" tile', '"9999" height="9999" tile'), "over the limit of 16,"),
    "a Tiled layer": ("s.tmx", TMX.replace('"Decor" width="3"', '"Decor" width="9999999"'), "unpacks to more than the"),
    "packed cells": ("s.tmx", TMX.replace("eJxjYMAOAAAYAAE=", BOMB), "it unpacks to more cells than its size"),
    "Tiled groups": ("s.tmx", TMX.replace("</map>", "<group>" * 9999 + "</group>" * 9999 + "</map>"), "nested more"),
    "JSON nesting": ("s.tmj", "[" * 100_000, "nested too deeply"),
    "XML entities": ("s.tmx", '<!DOCTYPE map [<!ENTITY a "aaaa">]><map>&a;</map>', "XML entities are not supported"),
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_too_much_is_refused_in_little_memory(what):
    name, text, message = TOO_MUCH[what]
    path = write(name, text)
    load(write("small.tmx", TMX))  # so that importing and compiling do not count
    tracemalloc.start()
    try:
        errors, peak = errors_of(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert message in errors[0]
    assert peak < 40 * 2**20


def test_file_size():
    with write("s.yaml", "").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert errors_of("s.yaml") == ["s.yaml: larger than the limit of 64 MB"]


def test_values_in_a_file(monkeypatch):
    monkeypatch.setattr(yaml_nodes, "MAX_NODES", 5000)
    assert "the file has more than 5,000 values" in errors_in(f"a: [{'1,' * 5000}]")[0]


def test_cells_of_all_layers(monkeypatch):
    monkeypatch.setattr("entworld.content.tiled.reading.MAX_CELLS", 1000)
    assert "or 1,000 in all" in errors_of(write("s.tmx", layers(11, 10)))[0]


def test_an_array():
    assert "over the limit" in errors_of({"map": {"walls": np.broadcast_to(False, (10**5, 10**5))}})[0]


def test_includes():
    for number in range(1001):
        write(f"many/{number}.yaml", "")
    for number in range(40):
        write(f"{number}.yaml", f"include: {number + 1}.yaml")
    assert errors_in("include: many") == ["s.yaml:1:10: more than 1000 files are included"]
    assert errors_of("0.yaml") == ["32.yaml:1:10: includes, packs or folders go more than 32 deep"]


def test_files_that_include_each_other_are_read_once():
    write("other.yaml", "include: s.yaml\nentities: {anna: {}}")
    assert load_text("include: [other.yaml, ./other.yaml]\n" + CORRIDOR).names() == ["anna"]


def test_a_fault_that_is_inherited_in_very_many_ways_is_found_once():
    text = doubling("  p{n}: {{is: [p{before}, p{before}]}}", "prototypes:\n  p0: {is: xqz}", 50)
    assert errors_in(text + CORRIDOR) == ["s.yaml:2:12: unknown prototype 'xqz'"]


def test_a_flood_of_errors_is_cut_short():
    assert len(errors_in(CORRIDOR + "entities:\n" + "".join(f"  e{n}: {{is: x{n}}}\n" for n in range(3000)))) == 200
