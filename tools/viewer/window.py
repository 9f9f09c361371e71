"""The pyglet window round a `Viewer`. Nothing else needs a display."""

import importlib
import sys
import time
from typing import TYPE_CHECKING

from ...content.loading.scenario import Scenario
from ...ecs.schema.nodes import error_at
from .viewer import Viewer

if TYPE_CHECKING:
    from .gl import Renderer

SMALLEST = 640, 420
_SECONDS_A_FRAME = 1 / 60
_INSTEAD = "or make a film without one: entworld run SCENARIO --record film.gif"


class Window:
    def __init__(self, viewer: Viewer, size: tuple[int, int]) -> None:
        self.viewer, self._stale = viewer, True
        scenario = viewer.world.try_resource(Scenario)
        try:
            import pyglet

            pyglet.options.shadow_window = pyglet.options.debug_gl = False
            pyglet.options.dpi_scaling = "scaled"  # the size is asked for in points, and all else is in pixels
            from . import gl

            self.native = pyglet.window.Window(
                *size, f"entworld: {scenario.name if scenario else 'world'}", resizable=True, vsync=False
            )
            self._renderer: Renderer = gl.Renderer()
        except Exception as error:  # pyglet's exceptions differ by platform, and most cannot be imported without it
            raise error_at("view", _what_is_missing(error)) from None
        self.native.set_minimum_size(*map(min, SMALLEST, size))
        self.native.push_handlers(self)

    @property
    def ratio(self) -> float:
        """Pixels for each point."""
        return float(self.native.scale)

    def _point(self, x: float, y: float) -> tuple[float, float]:
        """The middle of a pixel of pyglet's, which counts them from the bottom."""
        return (x + 0.5) / self.ratio, (self.native.get_framebuffer_size()[1] - y - 0.5) / self.ratio

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        from pyglet.window import key

        if not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_COMMAND):
            self.viewer.key_down(_key_name(symbol))
        self._stale = True
        return True

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        self.viewer.key_up(_key_name(symbol))

    def on_deactivate(self) -> None:
        self.viewer.key_up()

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        from pyglet.window import key, mouse

        self.viewer.press(*self._point(x, y), secondary=button == mouse.RIGHT or bool(modifiers & key.MOD_CTRL))
        self._stale = True

    def on_mouse_drag(self, x: float, y: float, *_: float) -> None:
        self.viewer.drag(*self._point(x, y))
        self._stale = True

    def on_mouse_release(self, *_: float) -> None:
        self.viewer.release()
        self._stale = True

    def on_mouse_scroll(self, x: float, y: float, _: float, notches: float) -> None:
        self.viewer.scroll(*self._point(x, y), notches)
        self._stale = True

    def on_resize(self, *_: int) -> bool:
        self._stale = True
        return True

    def on_expose(self) -> None:
        self._stale = True

    def on_close(self) -> bool:
        self.viewer.quit()
        return True

    def draw(self) -> None:
        self.native.switch_to()
        width, height = (max(round(each / self.ratio), 200) for each in self.native.get_framebuffer_size())
        self._renderer.draw(self.viewer.draw(width, height, self.ratio).scene())

    def turn(self, seconds: float) -> None:
        """Let time pass, and draw if anything has changed."""
        if self.viewer.update(seconds) or self._stale:
            self.show()

    def show(self) -> None:
        self._stale = False
        self.draw()
        self.native.flip()

    def run(self) -> None:
        """Until the user quits. The loop is pyglet's, since on Apple silicon no other gets the input reliably."""
        import pyglet.app

        last, failures = time.perf_counter(), list[BaseException]()

        def frame(dt: float) -> None:
            nonlocal last
            before, last = last, time.perf_counter()
            try:
                self.turn(min(last - before, 0.25))  # after a stall, such as compiling, it does not rush to catch up
            except BaseException as error:  # Cocoa and Windows call this through ctypes, which would drop it
                failures.append(error)
            if self.viewer.done or failures:
                pyglet.app.exit()

        if sys.platform == "darwin":
            _make_quit_close_the_window()
        self.native.draw = frame
        pyglet.app.run(_SECONDS_A_FRAME)
        if failures:
            raise failures[0]

    def close(self) -> None:
        self.native.close()


def _make_quit_close_the_window() -> None:
    """On macOS, the menu's Quit, which is Cmd-Q, would end the process before anything is saved."""
    cocoa = importlib.import_module("pyglet.libs.darwin.cocoapy")
    menu = cocoa.ObjCClass("NSApplication").sharedApplication().mainMenu().itemAtIndex_(0).submenu()
    for item in map(menu.itemAtIndex_, range(menu.numberOfItems())):
        if cocoa.cfstring_to_string(item.keyEquivalent()) == "q":
            item.setAction_(cocoa.get_selector("performClose:"))


def _key_name(symbol: int | None) -> str:
    """On macOS, a key that pyglet has no symbol for comes as None."""
    from pyglet.window import key

    name = key.symbol_string(symbol or 0).removeprefix("_")
    return {"RETURN": "ENTER"}.get(name, name)


def _what_is_missing(error: Exception) -> str:
    reason = " ".join(str(error).split())
    if type(error).__name__ == "NoSuchDisplayException":
        return f"there is no display; run this on a desktop or under xvfb-run, {_INSTEAD}"
    packages = " (on Debian: libgl1 libglx-mesa0 libfontconfig1)" if sys.platform == "linux" else ""
    return f"cannot open a window on a display ({reason}); it needs OpenGL 3.3{packages}, {_INSTEAD}"
