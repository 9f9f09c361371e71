"""Cones, sounds, wounds and blows in the window."""

import numpy as np
from fights import BOW, ENEMY, FACTIONS, fighter
from watching import Desk

from entworld.components import Health
from entworld.tools.embedding import pose
from entworld.tools.testing import scene

TALL = 1280, 2400
ROOM = ".....#..\n.A...#..\n.....+.B"


def tinted(desk, overlay):
    """The tiles whose top left parts an overlay changes."""
    before = np.asarray(desk.image())
    desk.viewer.stage.switches[overlay] = False
    changed, aside = (np.asarray(desk.image()) != before).any(axis=2), int(0.42 * desk.viewer.stage.camera.zoom)
    points = {(x, y): np.array(desk.point(x, y), int) - aside for x in range(8) for y in range(3)}
    return {tile for tile, (x, y) in points.items() if changed[y, x]}


def test_a_cone_is_drawn_on_the_tiles_that_it_takes_in():
    guard = {"is": "ent", "at": "A", "facing": "east", "Sight": {"radius": 2, "cone": 90}, "do": [{"face": "south"}]}
    desk = Desk(scene(ROOM, {"a": guard}).world)
    desk.keys("1")
    assert tinted(desk, "cones") == {(1, 1), (2, 0), (2, 1), (2, 2), (3, 1)}
    desk.keys("N")
    assert pose(desk.world, "a").facing == "south"


def test_a_sound_is_drawn_as_far_as_it_carries_and_the_inspector_says_what_was_heard():
    timeline = [{"tick": 1, "noise": {"kind": "bell", "at": [7, 0], "range": 5}}]
    desk = Desk(
        scene(ROOM, {"b": {"is": "ent", "at": "B", "Hearing": {}, "do": [{"wait": 9}]}}, timeline=timeline).world
    )
    desk.keys("1", "N")
    assert tinted(desk, "sounds") - {(5, 0), (5, 1)} >= {(x, y) for x in (6, 7) for y in range(2)} | {(4, 2)}
    desk.keys("N", "N", "TAB")
    assert "heard bell at [7, 0], 2 ticks ago" in desk.words(TALL)


def test_shots_and_wounds_show_and_the_inspector_names_the_enemy():
    def between(desk):
        (left, y), (right, _) = np.array([desk.point(2, 1), desk.point(3, 1)], int)
        return np.asarray(desk.image())[y - 2 : y + 2, left:right]

    archer = fighter("A", "west", {"wait": 1}, {"attack": ENEMY}, weapons={"bow": BOW}, Ammunition={"rounds": 9})
    desk = Desk(scene(ROOM, {"a": archer, "b": fighter([4, 1], "east")}, factions=FACTIONS).world)
    desk.keys("1", "N")
    calm, whole = between(desk), np.asarray(desk.image())
    desk.world.get(desk.world.named("b"), Health).points = 50
    x, y = np.array(desk.point(4, 1), int)
    assert (np.asarray(desk.image()) != whole)[y : y + int(desk.viewer.stage.camera.zoom), x - 2].any()
    desk.keys("N")
    assert (between(desk) != calm).any()
    desk.keys("TAB")
    words = desk.words(TALL)
    assert all(each in words for each in ("bow; 8 rounds", "attacks b", "hostile to east", "enemy in view b"))
