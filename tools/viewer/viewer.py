"""The viewer without its window: it takes keys, the pointer and the passing of time, and gives scenes."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...components.tilemap import DIRECTIONS, TileMap
from ...content.dashboard import dashboard_of
from ...ecs import ContentError, World
from ...systems.brain.running import BehaviourError
from .atlas import Atlas
from .bars import draw_error, draw_help, draw_notice
from .bindings import KEYS, PANS, WALKS
from .canvas import Box, Canvas
from .charts import slider_value
from .commands import Commands
from .framing import draw_frame
from .panel import Control
from .playback import Playback
from .player import Player
from .reloading import Reloader
from .rows import Command
from .stage import Pick

_CLICK_POINTS = 4
"""A press that moves less than this is a click."""
_SECONDS_A_POLL, _HOLD_SECONDS, _PANS_A_SECOND = 0.3, 0.22, 16


class Viewer(Commands):
    """Points are counted from the top left."""

    def __init__(
        self,
        world: World,
        *,
        ticks: int | None = None,
        speed: float = 4,
        paused: bool = False,
        reloader: Reloader | None = None,
    ) -> None:
        super().__init__(Playback(world, ticks), speed, paused)
        self.error = ""
        """A headline, and on the next lines the problems."""
        self.controls: list[Control] = []
        self._ticks, self._reloader, self._atlas = ticks, reloader, Atlas()
        self._held: dict[str, float] = {}
        """The keys that are down, with the seconds for which they have been."""
        self._slider: Control | None = None
        self._error_box: Box | None = None
        self._slid_to: float | None = None
        self._pressed_at: tuple[float, float] | None = None
        self._dragging, self._since_poll = False, 0.0

    def run(self, command: Command, *more: object) -> None:
        with self._stopping_at_errors():
            getattr(self, command[0])(*command[1:], *more)

    @contextmanager
    def _stopping_at_errors(self) -> Iterator[None]:
        """Some faults of content only show in a tick. The window stays open, so that they can be mended."""
        try:
            yield
        except (ContentError, BehaviourError) as error:
            self.error, self.player.paused = f"The next tick cannot be played.\n{error}", True
            self.stage.forget()

    def key_down(self, key: str) -> None:
        if key in KEYS and key not in self._held:
            self._held[key] = 0.0
            self.run(KEYS[key])

    def key_up(self, key: str | None = None) -> None:
        """Without a key, all of them."""
        self._held = {each: seconds for each, seconds in self._held.items() if key not in (None, each)}

    def held_control(self) -> str | None:
        walks = [WALKS[key] for key, seconds in self._held.items() if key in WALKS and seconds > _HOLD_SECONDS]
        if not (walks and self.steering):
            return None
        along, across = ([each for each in walks if each in axis] for axis in (("north", "south"), ("east", "west")))
        tilemap = self.world.resource(TileMap)
        return f"{along[-1]}_{across[-1]}" if along and across and tilemap.moves > DIRECTIONS else walks[-1]

    def press(self, x: float, y: float, *, secondary: bool = False) -> None:
        control = next((each for each in reversed(self.controls) if each.box.contains(x, y)), None)
        if self.shows_help:
            self.shows_help = False
        elif self._error_box and self._error_box.contains(x, y):
            self.error = ""
        elif control and control.slides:
            self._slider = control
            self._slid_to = x
        elif control:
            self.run(control.command)
        elif self.stage.camera.viewport.contains(x, y):
            if not secondary:
                self._pressed_at, self._dragging = (x, y), False
            elif tile := self.stage.tile_at(x, y):
                self.meddle_with(tile)

    def drag(self, x: float, y: float) -> None:
        if self._slider:
            self._slid_to = x
        elif self._pressed_at:
            right, down = self._pressed_at[0] - x, self._pressed_at[1] - y
            if self._dragging or abs(right) + abs(down) > _CLICK_POINTS:
                self.stage.camera.pan(right, down)
                self._pressed_at, self._dragging, self.stage.following = (x, y), True, False

    def release(self) -> None:
        self._slide()
        self._restart_if_slid()
        if self._pressed_at and not self._dragging:
            self.select(self.stage.pick_at(*self._pressed_at))
        self._slider = self._pressed_at = None

    def _slide(self) -> None:
        """Once a frame, however many moves the pointer has made, since scrubbing plays ticks."""
        if self._slider and self._slid_to is not None:
            box = self._slider.box
            self.run(self._slider.command, min(max((self._slid_to - box.x) / box.width, 0.0), 1.0))
            self._slid_to = None

    def scroll(self, x: float, y: float, notches: float) -> None:
        if self.stage.camera.viewport.contains(x, y):
            self.zoom(notches, (x, y))
        elif notches:
            self.panel.scroll(y, -round(3 * notches) or (-1 if notches > 0 else 1))

    def update(self, seconds: float) -> bool:
        """Let time pass. Returns whether the picture may have changed."""
        before = self.world, self.world.tick, self.player.phase, self.notice, self.error
        self._slide()
        for key in self._held:
            self._held[key] += seconds
            if key in PANS and self._held[key] > _HOLD_SECONDS:
                self.pan(*(each * seconds * _PANS_A_SECOND for each in PANS[key]))
        if not self.player.paused and self.player.playback.at_end:
            self.before_tick()
        with self._stopping_at_errors():
            self.report(self.player.advance(seconds, self.before_tick))
        self.notice_seconds -= seconds
        self.notice = self.notice if self.notice_seconds > 0 else ""
        self._since_poll += seconds
        if self._since_poll >= _SECONDS_A_POLL:
            self._since_poll = 0.0
            self._reload()
        after = self.world, self.world.tick, self.player.phase, self.notice, self.error
        return bool(self._held or self._slider) or after != before

    def _reload(self) -> None:
        try:
            world = self._reloader.reloaded() if self._reloader else None
        except (ContentError, OSError) as error:
            self.error = f"Not reloaded. This is still the old world.\n{error}"
            return
        if world is not None:
            self._show(world, f"Reloaded, with seed {world.seed}.")

    def _restart_if_slid(self) -> None:
        """With the values of all the sliders as they stand."""
        stage, sliders = self.stage, dashboard_of(self.world).sliders
        values = {name: slider_value(stage, name) for name in sliders}
        changed = {name: value for name, value in values.items() if value != sliders[name].initial}
        stage.slid = {name: slid for name, slid in stage.slid.items() if sliders[name].holders}
        if all(sliders[name].holders for name in changed):
            return
        if self._reloader is None:
            self.say("This slider restarts the run, which takes `entworld view` on the scenario's file.")
            return
        try:
            world = self._reloader.restarted(changed)
        except (ContentError, OSError) as error:
            self.error = f"Not restarted. This is still the old world.\n{error}"
        else:
            settings = " ".join(f"--set {name}={value:.12g}" for name, value in self._reloader.slid.items())
            self._show(world, f"Restarted, with --seed {world.seed} {settings}")

    def _show(self, world: World, notice: str) -> None:
        same = world.try_named(self.world.name_of(self.stage.entity)) if self.stage.entity else None
        playback = Playback(world, self._ticks)
        self.player, self.error = Player(playback, self.player.speed, self.player.paused), ""
        self.stage.show(world, playback.journal)
        self.controls, self._slider = [], None
        self.select(Pick("entity", same) if same else None)
        self.say(notice)

    def draw(self, width: int, height: int, ratio: float = 1.0) -> Canvas:
        canvas, stage, player = Canvas(self._atlas, width, height, ratio), self.stage, self.player
        stage.phase, self.panel.milliseconds = player.phase, player.milliseconds
        panel = self.panel if self.shows_panel else None
        self.controls = draw_frame(canvas, stage, panel, self._status(), player.transport())
        if self.notice or self.steering:
            hint = "W A S D walk · X stairs · E take · Q drop · U use · Enter releases"
            draw_notice(canvas, stage.camera.viewport, self.notice or hint)
        self._error_box = draw_error(canvas, stage.camera.viewport, self.error) if self.error else None
        if self.shows_help:
            draw_help(canvas)
        return canvas

    def _status(self) -> str:
        playback, world = self.player.playback, self.world
        ended = "finished" if world.finished else "out of ticks"
        state = ended if playback.at_end else "paused" if self.player.paused else ""
        parts = [f"seed {world.seed}", state, "following" * self.stage.following]
        return " · ".join(filter(None, parts))
