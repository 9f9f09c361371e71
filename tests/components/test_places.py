"""Positions given in Python mean what they would in a scenario, in whichever form."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entworld.components import Tile, TileMap, places
from entworld.components.places import read_position
from entworld.content import ContentError, load
from entworld.ecs.schema.nodes import Node
from entworld.ecs.schema.reading import Reader

ROWS = ["...", "..."]
ONE_FLOOR = load({"map": {"floors": {"ground": ROWS}, "places": {"well": [2, 1]}}})
NUMBERED_FLOORS = load({"map": {"floors": {"1": ROWS, "0": ROWS, "attic": ROWS}, "places": {"well": [2, 1, 2]}}})


class Point(NamedTuple):
    x: int
    y: int


@pytest.mark.parametrize(
    "where",
    [
        (2, 1),
        (2, 1, 0),
        [2, 1],
        Point(2, 1),
        (2.0, 1.0),
        (np.int64(2), np.uint8(1), np.int32(0)),
        np.array([2, 1, 0], np.int32),
        np.array([2.0, 1.0]),
        (2, 1, "ground"),
        "well",
    ],
    ids=repr,
)
def test_no_usual_form_needs_the_reader_of_content(where, monkeypatch):
    monkeypatch.delattr(places, "Reader")
    assert ONE_FLOOR.resource(TileMap).position_of(read_position(ONE_FLOOR, where, "start")) == (2, 1, 0)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ((3, 0), r"start: \[3, 0, 0\] is off the map"),
        (np.array([0, -1]), "off the map"),
        ((0.5, 0), r"start\[0\]: expected a whole number"),
        ((0, True), r"start\[1\]: expected a number"),
        ((0, 0, 1), r"start\[2\]: there is no floor 1"),
        ((0, 0, "grund"), "did you mean ground"),
        ("wel", "did you mean well"),
        (np.zeros((2, 3), int), "expected a position"),
    ],
    ids=repr,
)
def test_a_bad_position_is_named_with_its_fault(where, message):
    with pytest.raises(ContentError, match=message):
        read_position(ONE_FLOOR, where, "start")


def outcome(read):
    try:
        return read()
    except ContentError as error:
        return str(error)


ODD = [True, np.True_, None, 0.5, 1.0, np.float32(1), np.nan, np.inf, 2**70, "0", "1", "attic", np.str_("ground"), [1]]
PARTS = st.lists(st.integers(-1, 3) | st.integers(0, 1).map(np.uint8) | st.sampled_from(ODD), min_size=1, max_size=4)
ARRAYS = st.builds(np.array, st.lists(st.integers(0, 2), max_size=4), st.sampled_from([int, float, bool, str, object]))
OTHERS = st.sampled_from(["well", "", "11", 7, None, range(2), {0, 1}, {0: 0, 1: 1}, b"\0\1", np.array("well")])


@given(st.sampled_from([ONE_FLOOR, NUMBERED_FLOORS]), st.lists(PARTS | PARTS.map(tuple) | ARRAYS | OTHERS, min_size=10))
def test_any_value_gives_the_tile_or_the_error_that_content_would(world, values):
    for where in values:
        expected = outcome(lambda where=where: Tile.read(Node.of(where, "goal"), Reader(world, trial=True)))
        assert outcome(lambda where=where: read_position(world, where, "goal")) == expected
