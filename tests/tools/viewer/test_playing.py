"""Time: speeds, gliding, rewinding and reloading. And that none of it disturbs the world."""

import os
import sys

import pytest
from watching import MAGENTA, Desk, at, middle_of, two_rooms

from entworld.components import TileMap
from entworld.content import load
from entworld.content.loading.scenario import bundled
from entworld.ecs import Phase, system
from entworld.ecs.schema.nodes import error_at
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.viewer.benchmark import crowd_scenario
from entworld.tools.viewer.bindings import KEYS
from entworld.tools.viewer.playback import Playback
from entworld.tools.viewer.reloading import Reloader
from entworld.tools.viewer.scenery import overlay_states


@pytest.mark.parametrize(("key", "ticks"), [("F1", 2), ("F2", 8), ("F3", 18), ("F4", 30), ("F5", 200)])
def test_speeds_are_ticks_a_second(key, ticks):
    desk = Desk(two_rooms({"do": [{"wait": 1000}]}))
    desk.keys("N", key, "SPACE")
    desk.wait(2)
    assert desk.world.tick - 1 in (ticks, ticks + 1)  # one at once, and the last falls on the boundary
    desk.keys("SPACE")
    paused_at = desk.world.tick
    desk.wait(1)
    assert desk.world.tick == paused_at


def test_it_stops_where_a_run_would_and_stays_open():
    finishing, limited = Desk(two_rooms(), paused=False), Desk(two_rooms(), paused=False, ticks=3)
    for desk in (finishing, limited):
        desk.wait(4)
        assert not desk.viewer.done
    assert (finishing.world.tick, limited.world.tick) == (8, 3)
    assert "finished" in finishing.words()
    assert "out of ticks" in limited.words()


def test_ents_glide_between_tiles():
    desk = Desk(two_rooms({"at": [1, 2]}), speed=1)
    start, tile = middle_of(desk.map_image(), MAGENTA), desk.viewer.stage.camera.zoom
    desk.keys("SPACE")
    desk.wait(0.5)
    assert middle_of(desk.map_image(), MAGENTA) - start == pytest.approx((tile / 2, 0), abs=1.5)


def test_rewinding_returns_to_each_state_with_the_input_that_led_there():
    playback = Playback(load("house"))
    world, hashes, delays = playback.world, [playback.world.hash()], [0]
    inputs = {3: {"steer": {"who": "cook", "do": "east"}}, 20: {"unlock": "larder_door"}, 41: {"remove": "child"}}
    for tick in range(70):
        if tick in inputs:
            playback.apply(**inputs[tick])
        playback.step()
        hashes.append(world.hash())
        delays.append(playback.journal.delays.sum())
    for tick in (69, 0, 41, 42, 3, 20, 21, 4, 70):
        playback.seek(tick)
        assert (world.tick, world.hash(), playback.journal.delays.sum()) == (tick, hashes[tick], delays[tick])
    shown = []
    playback.replay([lambda world, _: shown.append(world.hash())])
    assert shown == hashes


def test_input_after_a_rewind_starts_a_new_future():
    desk = Desk(two_rooms())
    desk.keys("N")
    desk.click(*desk.point(4, 2), secondary=True)
    desk.keys(*"NNNNN")
    assert "waits: no route" in desk.words()
    desk.keys("HOME")
    desk.click(*desk.point(9, 3), secondary=True)
    desk.keys(*"NNNNNNNN", "HOME", "END")
    expected = two_rooms()
    expected.apply(spawn={"is": "crate", "at": [9, 3]})
    expected.step(8)
    assert desk.world.hash() == expected.hash()
    assert not desk.world.resource(TileMap).tiles["locked"].any()


def test_the_scrubber_seeks_and_the_log_follows():
    desk = Desk(two_rooms(), ticks=8)
    desk.keys(*"NNNNNNNN")
    assert "anna is done" in desk.words()
    desk.click(*desk.control("scrub").middle)
    assert desk.world.tick == 4
    assert "anna is done" not in desk.words()


def test_a_long_run_keeps_few_snapshots_and_can_still_go_anywhere(monkeypatch):
    monkeypatch.setattr("entworld.tools.viewer.playback._STEPPING_FOR_A_SNAPSHOT", 0)
    playback = Playback(two_rooms({"do": [{"wait": 5000}]}))
    for _ in range(1000):
        playback.step()
    assert len(playback._checkpoints) == 32
    playback.seek(5)
    assert playback.world.tick == 5


@pytest.mark.parametrize("name", list(bundled()))
def test_watching_leaves_the_hash_unchanged(name):
    desk, unwatched = Desk(name), load(name)
    for overlay, on in overlay_states(desk.viewer.stage).items():
        if not on:
            desk.viewer.toggle_overlay(overlay)
    for _ in range(8):
        desk.keys("TAB", "N", "N")
        desk.viewer.select(None)
        desk.keys("N")
    desk.keys("B", "B", "END")
    unwatched.step(24)
    assert desk.world.hash() == unwatched.hash()
    assert desk.world.step(10) == unwatched.step(10)
    assert desk.world.hash() == unwatched.hash()


@pytest.mark.parametrize("name", ["two_floors", "crossroads"])
def test_every_key_works_with_and_without_a_selection(name):
    desk = Desk(name)
    for key in KEYS:
        desk.viewer.select(None)
        desk.keys(key, "TAB", key)
    assert desk.viewer.done


@pytest.mark.parametrize("zoom", [2, 8])
def test_no_python_runs_for_each_entity_in_a_frame(zoom):
    def lines_run(walkers):
        desk, lines = Desk(crowd_scenario(walkers, 70)), []
        desk.viewer.stage.camera.wanted_zoom, desk.viewer.stage.camera.fitting = zoom, False
        desk.keys("N", "N", "N")
        desk.viewer.step_once()

        def count(frame, event, _):
            lines.append(event)
            return count

        before = sys.gettrace()
        sys.settrace(count)
        try:
            desk.draw().scene()
        finally:
            sys.settrace(before)
        return len(lines)

    assert lines_run(3000) - lines_run(500) < 500


SCENARIO = """
include: [things.yaml]
map: {floors: {ground: "......"}}
entities:
  anna: {is: walker, at: [%s, 0], do: [{wait: 99}]}
"""


def test_saving_a_file_reloads_with_the_same_seed_and_a_bad_edit_keeps_the_old_world(tmp_path):
    def save(name, text):
        before = (tmp_path / name).stat().st_mtime_ns
        (tmp_path / name).write_text(text, "utf-8")
        os.utime(tmp_path / name, ns=(before + 10**9,) * 2)  # some file systems count whole seconds
        desk.wait(0.4)

    (tmp_path / "main.yaml").write_text(SCENARIO % 1, "utf-8")
    (tmp_path / "things.yaml").write_text("seed: 5", "utf-8")
    recipe = Recipe(tmp_path / "main.yaml")
    world = recipe.load()
    desk = Desk(world, reloader=Reloader(recipe, world))
    desk.keys("TAB", "N")
    save("main.yaml", SCENARIO % 17)
    assert desk.world is world
    assert "main.yaml:5:" in desk.viewer.error
    assert "is off the map" in desk.words()
    save("main.yaml", SCENARIO % 3)
    assert (at(desk.world, "anna"), desk.world.tick) == ((3, 0), 0)
    assert desk.viewer.stage.entity == desk.world.named("anna")
    assert "off the map" not in desk.words()
    save("things.yaml", "seed: 6\nentities: {box: {is: crate, at: [0, 0]}}")
    assert (at(desk.world, "box"), desk.world.seed) == ((0, 0), 5)


def test_content_that_fails_in_a_tick_stops_before_it_and_the_window_stays_open():
    @system(Phase.SETTLE)
    def fussy(world):
        if world.tick == 4:
            raise error_at("rules.yaml", "too far east")

    desk, expected = Desk(two_rooms(plugins=[fussy]), paused=False), two_rooms()
    desk.wait(3)
    desk.keys("N")
    expected.step(3)
    assert desk.world.hash() == expected.hash()
    assert "rules.yaml: too far east" in desk.words()
