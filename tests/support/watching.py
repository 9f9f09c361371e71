"""For tests of the viewer: finding colours in pictures, and an X server with a keyboard and a mouse."""

import ctypes
import ctypes.util
import os
import shutil
import subprocess
import time
from functools import cache

import numpy as np
import pytest
from PIL import ImageColor, ImageGrab

from entworld.components import Position
from entworld.content import load
from entworld.tools.testing import scene
from entworld.tools.viewer.raster import render
from entworld.tools.viewer.viewer import Viewer

SIZE = 900, 600
MAGENTA, CYAN = "#ff00ff", "#00ffff"
ROOMS = """
    ###########
    #A..#.....#
    #...+...B.#
    #.C.#.....#
    ###########
"""


def marked(colour=MAGENTA, **keys):
    """An entity that can be found in a picture by its colour."""
    return {"Look": {"shape": "square", "colour": colour}, **keys}


def two_rooms(anna=None, **sections):
    entities = {"anna": marked(**{"is": "ent", "at": "A", "do": [{"go_to": "B"}], **(anna or {})})}
    entities |= sections.pop("entities", {})
    return scene(ROOMS, entities, doors={"gate": {"at": [4, 2]}}, **sections).world


def at(world, name):
    position = world.get(world.named(name), Position)
    return position.x, position.y


def pixels_of(image, colour, within=None):
    """The x and y of each pixel that has the colour."""
    found = (np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=2)
    return np.argwhere(found[:, :within])[:, ::-1]


def middle_of(image, colour, within=None):
    found = pixels_of(image, colour, within)
    assert len(found), f"nothing is drawn in {colour}"
    return found.mean(axis=0)


class Desk:
    """A viewer with no window, used as a person would use it."""

    def __init__(self, world, **options):
        self.viewer = Viewer(load(world) if isinstance(world, str | dict) else world, **{"paused": True, **options})
        self.draw()

    @property
    def world(self):
        return self.viewer.world

    def draw(self, size=SIZE):
        return self.viewer.draw(*size)

    def image(self):
        return render(self.draw().scene())

    def map_image(self):
        view = self.viewer.stage.camera.viewport
        return self.image().crop((view.x, view.y, view.right, view.bottom))

    def words(self, size=SIZE):
        return " ".join(text for text, _ in self.draw(size).texts)

    def keys(self, *keys):
        for key in keys:
            self.viewer.key_down(key)
            self.viewer.key_up(key)
            if self.viewer.player.paused:
                self.viewer.update(0.2)
            self.draw()

    def wait(self, seconds):
        for _ in range(round(seconds * 100)):
            self.viewer.update(0.01)
        self.draw()

    def point(self, x, y, floor=0):
        stage = self.viewer.stage
        return stage.camera.to_screen(stage.plan.points((x, y, floor)))[0].tolist()

    def click(self, x, y, secondary=False):
        self.viewer.press(x, y, secondary=secondary)
        self.viewer.release()
        self.draw()

    def click_text(self, text):
        self.click(*[box for each, box in self.draw().texts if each == text][-1].middle)

    def control(self, *command):
        return next(each.box for each in self.viewer.controls if each.command == command)


@cache
def x_server(dpi=96):
    """The name of a display of our own, so that no key reaches anyone's desktop. It ends with this process."""
    if missing := [program for program in ("Xvfb", "xdotool") if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"window tests need {' and '.join(missing)}")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1280x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    name = ":" + server.stdout.readline().strip()
    xlib = ctypes.CDLL(ctypes.util.find_library("X11"))
    xlib.XOpenDisplay.restype, xlib.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong
    connection = ctypes.c_void_p(xlib.XOpenDisplay(name.encode()))  # never closed, which keeps the server alive
    assert connection, "Xvfb did not start"
    resource_manager, string, text = ctypes.c_ulong(23), ctypes.c_ulong(31), f"Xft.dpi: {dpi}\n".encode()
    root = ctypes.c_ulong(xlib.XDefaultRootWindow(connection))
    xlib.XChangeProperty(connection, root, resource_manager, string, 8, 0, text, len(text))
    xlib.XSync(connection, 0)
    _servers.append(server)
    return name


_servers = []


def xdotool(display, *arguments):
    words = [str(round(each)) if isinstance(each, float) else str(each) for each in arguments]
    subprocess.run(["xdotool", *words], env={**os.environ, "DISPLAY": display}, check=True, timeout=60)


def screen(display):
    """What the X server shows, which owes nothing to our own code."""
    return ImageGrab.grab(xdisplay=display)


def eventually(test, meanwhile=lambda: None, seconds=30):
    deadline = time.monotonic() + seconds
    while not test():
        assert time.monotonic() < deadline, "it never came true"
        meanwhile()
        time.sleep(0.01)
