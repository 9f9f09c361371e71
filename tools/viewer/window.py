"""The pyglet window round a `Viewer`. Nothing else needs a display."""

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

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        from pyglet.window import key

        if not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_COMMAND):
            self.viewer.key_down(_key_name(symbol))
        self._stale = True
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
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
        """Handle input, let time pass, and draw if anything has changed."""
        self.native.dispatch_events()
        if self.viewer.update(seconds) or self._stale:
            self.show()

    def show(self) -> None:
        self._stale = False
        self.draw()
        self.native.flip()

    def run(self) -> None:
        """Until the user quits."""
        self.turn(0)
        last = time.perf_counter()
        while not self.viewer.done:
            time.sleep(max(last + _SECONDS_A_FRAME - time.perf_counter(), 0))
            now = time.perf_counter()
            self.turn(min(now - last, 0.25))  # after a stall, such as compiling, it does not rush to catch up
            last = now

    def close(self) -> None:
        self.native.close()


def _key_name(symbol: int) -> str:
    from pyglet.window import key

    name = key.symbol_string(symbol).removeprefix("_")
    return {"RETURN": "ENTER"}.get(name, name)


def _what_is_missing(error: Exception) -> str:
    reason = " ".join(str(error).split())
    if type(error).__name__ == "NoSuchDisplayException":
        return f"there is no display; run this on a desktop or under xvfb-run, {_INSTEAD}"
    packages = " (on Debian: libgl1 libglx-mesa0 libfontconfig1)" if sys.platform == "linux" else ""
    return f"cannot open a window on a display ({reason}); it needs OpenGL 3.3{packages}, {_INSTEAD}"
