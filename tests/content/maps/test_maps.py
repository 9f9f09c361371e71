"""Moving AI files, plans of rooms, and arrays."""

import numpy as np
import pytest
from drafts import errors_of, write
from samples import MAP, SCEN

from entworld.content import load
from entworld.systems.pathfinding import find_path
from entworld.tools.embedding import room_at, tiles
from entworld.tools.testing import Scene, picture


@pytest.mark.parametrize(
    "text", [MAP, MAP.replace("height 3\nwidth 5", "Width\t5\n\nHEIGHT  3"), MAP.replace("\n", "\n  "), MAP[12:]]
)
def test_a_map_file(text):
    assert picture(load(write("TOWN.MAP", text))) == "..#..\n.##..\n...#."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("height 3", "height 4", "7:1: the header says 4 rows, but there are 3"),
        (".TOS.", ".TOS", "6:1: the header says 5 columns, but this row has 4"),
        (".TOS.", ".T?S.", "6:3: unknown terrain '?'"),
        ("map\n", "", "4:1: expected 'type', 'height N', 'width N' or 'map'"),
        ("width 5\n", "", "3:1: the header needs a height and a width"),
    ],
)
def test_a_faulty_map_file(old, new, message):
    assert errors_of(write("town.map", MAP.replace(old, new)))[0].startswith(f"town.map:{message}")


@pytest.mark.parametrize(
    "text",
    [
        SCEN,
        SCEN.replace("version 1", "Version 1.0").replace("\t", " "),
        SCEN.replace("version 1\n", "").replace("maps/dao/town", "C:\\My Maps\\Town"),
        SCEN.replace("\t5\t", '\t"5"\t'),
    ],
)
def test_a_scen_file_makes_a_walker_for_each_trip(text):
    write("set/town.map", MAP)
    play = Scene(load(write("set/town.map.scen", text)))
    assert (play.at("0"), play.at("1")) == ((0, 0, 0), (4, 0, 0))
    assert play.run() == 4
    assert (play.at("0"), play.at("1")) == ((2, 2, 0), (3, 1, 0))


def test_only_the_first_trips_are_read():
    write("town.map", MAP)
    assert load(write("a.scen", SCEN + "rubbish\n"), agents=1).names() == ["0"]
    assert errors_of("a.scen", agents=4) == ["a.scen: --agents is 4, but the file has 3 trips"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("town.map", "towns.map", "2:1: there is no such file as towns.map; did you mean town.map?"),
        ("\t5\t3\t0", "\t3\t5\t0", "2:1: this is for a map of 3 by 5, but town.map is 5 by 3"),
        ("\t5\t3\t4", "\t6\t3\t4", "3:1: this is for a map of 6 by 3"),
        ("\t4\t0\t", "\t2\t0\t", "3:1: 1: [2, 0, 0] is a wall"),
        ("\t4\t0\t", "\t0\t0\t", "3:1: 1: 0 already stands at [0, 0, 0]"),
        ("\t3\t1\t", "\t3\t7\t", "3:1: [3, 7, 0] is off the map"),
        ("\t1.41", "", "3:1: expected bucket, map, width"),
    ],
)
def test_a_faulty_scen_file(old, new, message):
    write("town.map", MAP)
    assert errors_of(write("a.scen", SCEN.replace(old, new)))[0].startswith(f"a.scen:{message}")


def plan(rooms, *doors, **others):
    return {"map": {"plan": {"rooms": rooms, "doors": list(doors), **others}, "legend": {"t": "table"}}}


def test_rooms_are_put_in_place_by_their_doors():
    west = [["hall", 0, 1], ["den", 1, 0]]
    north = {"between": [["hall", 1, 0], ["loo", 0, 0]], "name": "loo_door", "locked": True}
    rooms = {"hall": [3, 3], "den": "..\nt.", "loo": [1, 1], "attic": [2, 1]}
    world = load(plan(rooms, west, north, stairs=[[["hall", 2, 2], ["attic", 0, 0]]], places={"nook": ["den", 0, 0]}))
    assert picture(world).split("\n")[:11] == [
        *("hall:", "########", "#####.##", "#####=##", "####...#", "#..+...#", "#t.#..<#", "########"),
        *("attic:", "########", "#>.#####"),
    ]
    assert [room_at(world, each) for each in ("nook", (5, 1, 0), (2, 1, 1), "loo_door")] == [
        "den",
        "loo",
        "attic",
        None,
    ]
    assert len(find_path(world, "nook", (2, 1, "attic"))) - 1 == 8


EAST, SOUTH = [["a", 2, 1], ["b", 0, 1]], [["a", 1, 2], ["c", 1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (plan({"a": [3, 3], "b": [3, 6], "c": [6, 3]}, EAST, SOUTH), "c would overlap b"),
        (
            plan({"a": [3, 3], "b": [3, 3]}, EAST, [["a", 2, 1], ["b", 0, 2]]),
            "a and b miss each other here by 0 in x and 1",
        ),
        (plan({"a": [3, 3], "b": [3, 3]}, [["a", 1, 1], ["b", 0, 1]]), "not at walls of a and b that face each other"),
        (plan({"a": [3, 3], "b": [3, 3]}, [["a", 2, 2], ["b", 0, 0]]), "this door could lead east or south from a"),
        (plan({"a": [3, 3], "b": [3, 3]}, [["a", 3, 1], ["b", 0, 1]]), "[3, 1] is not a tile of a, which is 3 by 3"),
        (plan({"a": [3, 3], "b": [3, 3], "c": [1, 1]}, EAST), "no door or stairs lead from a to c"),
    ],
)
def test_a_faulty_plan(content, message):
    assert message in errors_of(content)[0]


@pytest.mark.parametrize(
    "given",
    [
        {"walls": np.array([[False, True, False], [False, False, False]])},
        {"walls": [[0, 1, 0], [0, 0, 0]]},
        {"terrain": np.array([[[1, 0, 1], [1, 1, 1]]], np.uint8)},
        {"costs": np.array([[1.0, 1.0], [0.0, 1.0], [1.0, 1.0]]).T},
        {"floors": {"ground": np.array([list(".#."), list("...")])}},
    ],
)
def test_an_array_is_rows_of_columns(given):
    assert picture(load({"map": given})) == ".#.\n..."


def test_arrays_have_floors_costs_and_names():
    given = {"terrain": [[[1, 2, 3]], [[1, 1, 4]]], "costs": [[[1, 1, 1]], [[0, 9, 1]]], "rooms": {"loft": [1, 0, 1]}}
    world = load({"map": given})
    assert picture(world) == "ground:\n.+<\n1:\n#.>"
    assert (tiles(world).cost[1, 0, 1], room_at(world, (2, 0, 1))) == (9, "loft")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"walls": np.array([[0, 0.5]])}, "expected a whole number from 0 to 1 at [1, 0, 0], found 0.5"),
        ({"costs": np.array([[np.nan]])}, "found nan"),
        ({"walls": np.zeros(3)}, "expected an array of numbers, as [y, x] or [floor, y, x]"),
        ({"walls": np.zeros((2, 3)), "costs": np.ones((3, 2))}, "expected the shape of the map"),
        ({"floors": {"g": np.zeros((2, 2))}}, "give numbers as the map's `walls` or `terrain`"),
    ],
)
def test_a_faulty_array(given, message):
    assert message in errors_of({"map": given})[0]
