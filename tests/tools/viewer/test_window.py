"""A real window on a real X server, with keys and clicks from xdotool and pixels from the server."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from unittest import mock

import numpy as np
import pytest
import yaml
from watching import (
    CYAN,
    MAGENTA,
    SIZE,
    at,
    eventually,
    marked,
    middle_of,
    pixels_of,
    screen,
    two_rooms,
    x_server,
    xdotool,
)

from entworld.components import TileMap
from entworld.components.battle.state import Board
from entworld.content import load
from entworld.tools.bench.models import EXAMPLES
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.viewer.benchmark import crowd_scenario, frame_times
from entworld.tools.viewer.raster import render
from entworld.tools.viewer.reloading import Reloader
from entworld.tools.viewer.stage import Pick
from entworld.tools.viewer.viewer import Viewer
from entworld.tools.viewer.window import Window


class User:
    def __init__(self, window):
        self.window, self.viewer, self.display = window, window.viewer, x_server()
        self.do("windowmove", window.native._window, 0, 0, "mousemove", 5, 5)

    def do(self, *arguments, until=None):
        """Send input, and let the window run until it has had all of it."""
        seen = []
        self.window.native.push_handlers(on_key_release=lambda symbol, _: seen.append(symbol) and None)
        xdotool(self.display, *arguments, "key", "F12")
        eventually(lambda: 0xFFC9 in seen, lambda: self.turn(0))  # F12 does nothing, and arrives last
        self.window.native.pop_handlers()
        eventually(until or (lambda: True), lambda: self.turn(0.05))

    def turn(self, seconds):
        self.window.native.dispatch_events()
        self.window.turn(seconds)

    def keys(self, *keys):
        for key in keys:
            self.do("key", key, until=lambda: self.viewer.player.phase == 1 or self.viewer.player.running)

    def click(self, point, button=1):
        self.do("mousemove", *map(float, point), "click", button)

    def drag(self, start, end):
        self.do("mousemove", *map(float, start), "mousedown", 1, "mousemove", *map(float, end), "mouseup", 1)

    def screen(self):
        from pyglet import gl

        self.window.show()
        gl.glFinish()
        return screen(self.display).crop((0, 0, *self.window.native.get_size()))

    def find(self, colour=MAGENTA):
        return middle_of(self.screen(), colour, int(self.viewer.stage.camera.viewport.right))

    def control(self, *command):
        return next(each.box for each in self.viewer.controls if each.command == command)


@pytest.fixture
def open_window(monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server())
    with ExitStack() as stack:
        yield lambda world, **options: User(
            stack.enter_context(closing(Window(Viewer(world, paused=True, **options), SIZE)))
        )


def test_keys_step_play_rewind_and_quit(open_window):
    world = two_rooms({"at": [1, 2]})
    user = open_window(world)
    start, tile = user.find(), user.viewer.stage.camera.zoom
    user.keys("n", "period")
    assert (world.tick, at(world, "anna")) == (2, (3, 2))
    assert user.find() - start == pytest.approx((2 * tile, 0), abs=1)
    user.keys("Home")
    assert world.tick == 0
    assert user.find() == pytest.approx(start)
    for key, speed in zip(("F1", "F2", "F3", "F4", "F5"), (1, 4, 9, 15, 100)):
        user.keys(key)
        assert user.viewer.player.speed == speed
    user.do("key", "space", until=lambda: world.finished and user.viewer.player.phase == 1)
    assert user.find() - start == pytest.approx((7 * tile, 0), abs=1)
    assert not user.viewer.done
    user.keys("Escape")
    assert user.viewer.done


def test_a_click_selects_and_the_keys_then_steer(open_window):
    world = two_rooms()
    user = open_window(world)
    start, tile = user.find(), user.viewer.stage.camera.zoom
    user.click(start)
    assert user.viewer.stage.selected == Pick("entity", world.named("anna"))
    user.keys("Return", "s", "s", "d", "a", "a")
    assert at(world, "anna") == (1, 3)  # the last step was into the wall
    assert user.find() - start == pytest.approx((0, 2 * tile), abs=1)


def test_a_right_click_locks_a_door(open_window):
    world = two_rooms({"do": []})
    user = open_window(world)
    door, red = user.find() + np.array((3, 1)) * user.viewer.stage.camera.zoom, "#d2483c"
    assert not len(pixels_of(user.screen(), red))
    user.click(door, button=3)
    user.keys("n")
    tilemap = world.resource(TileMap)
    assert tilemap.tiles["locked"][tilemap.tile_at(4, 2)]
    assert user.find(red) == pytest.approx(door, abs=4)


def test_panning_zooming_and_resizing(open_window):
    user = open_window(two_rooms({"at": "C"}))
    start, area = user.find(), len(pixels_of(user.screen(), MAGENTA))
    user.drag((300, 300), (360, 270))
    assert user.find() - start == pytest.approx((60, -30), abs=1)
    assert user.viewer.stage.selected is None
    user.keys("Right")
    here = user.find()
    assert here - start == pytest.approx((20, -30), abs=1)
    user.do("mousemove", *map(float, here), "click", 4, "click", 4)
    assert user.find() == pytest.approx(here, abs=2)
    assert len(pixels_of(user.screen(), MAGENTA)) > 1.6 * area
    user.keys("0")
    user.do("windowsize", user.window.native._window, 700, 500, until=lambda: user.window.native.width == 700)
    assert user.screen().size == (700, 500)
    assert 0 < len(pixels_of(user.screen(), MAGENTA)) < area


def test_a_slider_commands_a_side(open_window):
    world = load("thirteen_roads")
    user = open_window(world)
    user.keys("n")
    slider = user.control("set_coefficient", 1, 2)
    user.drag(slider.middle, (slider.right + 20, slider.y))
    user.keys("n")
    assert world.resource(Board).coefficients[0, 1, 2] == 1
    assert user.screen().getpixel((int(slider.right - 1), int(slider.middle[1]))) == (255, 95, 87)
    user.drag(slider.middle, (slider.x - 20, slider.y))
    user.keys("n")
    assert world.resource(Board).coefficients[0, 1, 2] == 0


@pytest.mark.parametrize(
    "scenario", ["house", "thirteen_roads", crowd_scenario(2500, 100)], ids=["house", "battle", "crowd"]
)
def test_the_window_and_a_film_show_the_same(open_window, scenario):
    user = open_window(load(scenario))
    user.keys("n", "n", "Tab", "2")
    difference = abs(np.asarray(user.screen(), int) - np.asarray(render(user.viewer.draw(*SIZE).scene())))
    assert (difference.max(axis=2) > 8).mean() < 0.002


def test_the_benchmark_measures_each_part(monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server())
    found = frame_times(walkers=40, side=16, frames=1)
    assert list(found["wall"]) == ["map", "tick", "frame"]
    assert min(found["wall"].values()) > 0


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_command_shows_g_at_the_bottom_right_and_takes_a_click_there_at_any_density(tmp_path, ratio):
    entities = {"S": marked(CYAN, at=[0, 0], **{"is": "key"}), "G": marked(at=[4, 1], **{"is": "key"})}
    drawing = {"floors": {"ground": [".....", "###.."]}}
    (tmp_path / "map.yaml").write_text(yaml.safe_dump({"map": drawing, "entities": entities}), "utf-8")
    display, arguments = x_server(96 * ratio), ["view", "map.yaml", "--paused", "--size", "800x500", "--json"]
    command = [sys.executable, "-m", "entworld.tools.cli", *arguments, "--trace", "t.jsonl", "--record", "last.png"]
    environment = {**os.environ, "DISPLAY": display}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as process:
        try:
            eventually(lambda: process.poll() is not None or len(pixels_of(screen(display), MAGENTA)), seconds=300)
            start, goal = middle_of(screen(display), CYAN), middle_of(screen(display), MAGENTA)
            assert goal - start == pytest.approx(np.array((4, 1)) * 72 * ratio, abs=1)
            xdotool(display, "mousemove", *map(float, goal + 30 * ratio), "click", 3, "key", "n", "key", "Escape")
            output, _ = process.communicate(timeout=300)
        finally:
            process.kill()
    assert (process.returncode, json.loads(output)["ticks"]) == (0, 1)
    last = json.loads((tmp_path / "t.jsonl").read_text("utf-8").splitlines()[-1])
    assert last["items"]["crate-1"] == [4, 1, 0]
    assert (tmp_path / "last.png").exists()


def test_a_key_with_no_symbol_does_nothing(open_window):
    user = open_window(two_rooms())
    user.window.on_key_press(None, 0)
    user.window.on_key_release(None, 0)
    user.keys("n")
    assert user.viewer.world.tick == 1


class MenuItem:
    """Of the menu that pyglet makes on macOS."""

    def __init__(self, action, key):
        self.action, self.keyEquivalent = action, lambda: key

    def setAction_(self, action):
        self.action = action


def test_on_macos_the_loop_is_pyglets_and_cmd_q_only_closes_the_window(open_window, monkeypatch):
    import pyglet.app

    items, window = (
        [MenuItem("hide:", "h"), MenuItem(None, ""), MenuItem("terminate:", "q")],
        open_window(two_rooms()).window,
    )
    cocoa = mock.Mock(cfstring_to_string=str, get_selector=str)
    menu = cocoa.ObjCClass().sharedApplication().mainMenu().itemAtIndex_().submenu()
    menu.numberOfItems, menu.itemAtIndex_ = items.__len__, items.__getitem__
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.cocoapy", cocoa)
    monkeypatch.setattr("entworld.tools.viewer.window.sys", mock.Mock(platform="darwin"))
    monkeypatch.setattr(window.native, "dispatch_events", None)
    pyglet.clock.schedule_once(lambda _: window.native.dispatch_event("on_close"), 0.05)
    window.run()
    assert window.viewer.done and [item.action for item in items] == ["hide:", None, "performClose:"]


def test_an_error_in_a_frame_ends_the_loop_and_reaches_the_caller(open_window):
    window = open_window(two_rooms()).window
    with mock.patch.object(window.viewer, "update", side_effect=KeyError("frame")), pytest.raises(KeyError):
        window.run()


def test_dragging_sliders_restarts_the_run_or_acts_at_once(open_window):
    recipe = Recipe.of(EXAMPLES / "outbreak.yaml", trust=True, seed=7)
    world = recipe.load()
    user = open_window(world, reloader=Reloader(recipe, world))
    user.keys("n")
    track = user.control("slide", "staff")
    user.drag(track.middle, (track.x - 20, track.middle[1]))
    expected = recipe.setting("staff", 10).load()
    assert user.viewer.world.hash() == expected.hash()

    user.keys("n")
    track = user.control("slide", "ventilation")
    user.drag(track.middle, (track.right + 20, track.middle[1]))
    user.keys("n", "n")
    expected.step()
    expected.apply(set_resource={"resource": "Illness", "to": {"ventilation": 0.5}})
    expected.step(2)
    assert user.viewer.world.hash() == expected.hash()
    assert user.screen().getpixel((int(track.right) - 1, int(track.middle[1])))[:3] == (0x7C, 0xC4, 0xFF)  # the knob
