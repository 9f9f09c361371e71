"""All that a user can ask of the viewer. Keys and buttons name these methods."""

from typing import Any

from ...components.battle.state import SIDES
from ...components.motion import Mover, Position
from ...components.tilemap import Terrain, TileMap
from ...content.dashboard import dashboard_of
from ...ecs import ContentError, Event, Identity, World
from ...systems.reporting.event_text import sentence
from ...systems.steps.manual_control import is_steered
from ...systems.terrain.litter import things_on
from .charts import slider_value
from .describing import tile_words
from .panel import Panel, Tab
from .playback import Playback
from .player import Player
from .scenery import overlay_states
from .stage import Pick, Stage

_CRATE = "base:crate"
_PAN_POINTS, _ZOOM_STEP, _NOTICE_SECONDS = 40, 1.2, 3.5


class Commands:
    def __init__(self, playback: Playback, speed: float, paused: bool) -> None:
        self.player = Player(playback, speed, paused)
        self.stage = Stage(playback.world, playback.journal)
        self.panel = Panel()
        self.shows_panel, self.shows_help, self.done = True, False, False
        self.notice, self.notice_seconds = "", 0.0
        self._controls_due: list[str] = []
        """For the steered ent: one for each of the next ticks."""

    @property
    def world(self) -> World:
        return self.stage.world

    def say(self, text: str) -> None:
        self.notice, self.notice_seconds = text, _NOTICE_SECONDS

    def quit(self) -> None:
        self.done = True

    # Time

    def toggle_pause(self) -> None:
        if self.player.playback.at_end:
            self.say("The run has ended. Home returns to its start, and N plays one more tick.")
        self.player.paused = not self.player.paused

    def set_speed(self, speed: float) -> None:
        self.player.speed = speed

    def step_once(self) -> None:
        self.before_tick()
        self.report(self.player.step_once())

    def skip(self, ticks: int) -> None:
        self.player.seek(self.world.tick + ticks)
        self.stage.forget()
        self.stage.slid.clear()
        self._controls_due.clear()

    def scrub(self, share: float) -> None:
        transport = self.player.transport()
        self.skip(round(transport.first + share * (transport.last - transport.first)) - self.world.tick)

    def report(self, events: list[Event]) -> None:
        for event in events:
            if event.kind == "refused":
                self.say(sentence(self.world, event) or "")

    # View

    def toggle_plain(self) -> None:
        self.stage.plain = not self.stage.plain

    def pan(self, right: float, down: float) -> None:
        self.stage.camera.pan(right * _PAN_POINTS, down * _PAN_POINTS)
        self.stage.following = False

    def zoom(self, steps: float, about: tuple[float, float] | None = None) -> None:
        self.stage.camera.zoom_by(_ZOOM_STEP**steps, about)

    def fit(self) -> None:
        self.stage.camera.fitting, self.stage.following = True, False

    def climb(self, floors: int) -> None:
        stage, tilemap = self.stage, self.world.try_resource(TileMap)
        if stage.floor is None:
            self.toggle_floors()
        elif tilemap:
            stage.floor, stage.following = min(max(stage.floor + floors, 0), len(tilemap.floors) - 1), False

    def toggle_floors(self) -> None:
        stage = self.stage
        if self.world.has_any(TileMap):
            position = stage.position_of(stage.entity) if stage.entity else None
            stage.floor = None if stage.floor is not None else position.floor if position else 0
            stage.camera.fitting = True

    def toggle_following(self) -> None:
        self.stage.following = not self.stage.following and self.stage.entity is not None
        if self.stage.entity is None:
            self.say("Select something to follow first.")

    # Asking why

    def select(self, pick: Pick | None) -> None:
        self.stage.selected, self.panel.scrolled = pick, dict.fromkeys(self.panel.scrolled, 0)
        self.shows_panel |= pick is not None
        self.stage.following &= self.stage.entity is not None

    def select_next(self) -> None:
        match, current = self.stage.match, self.stage.entity or 0
        choices = [squad.entity for squad in match.squads] if match else self.world.table(Mover)["entity"].tolist()
        if choices:
            self.select(Pick("entity", min((each for each in choices if each > current), default=choices[0])))

    def toggle_overlay(self, name: str) -> None:
        self.stage.switches[name] = not overlay_states(self.stage).get(name)
        if name == "beliefs" and self.stage.switches[name] and self.stage.entity is None:
            self.say("Select an ent to see what it believes.")

    def toggle_nth_overlay(self, number: int) -> None:
        for name in list(overlay_states(self.stage))[number : number + 1]:
            self.toggle_overlay(name)

    def show_tab(self, tab: Tab) -> None:
        self.panel.tab, self.panel.scrolled["lower"], self.shows_panel = tab, 0, True

    def toggle_tab(self) -> None:
        self.show_tab("time" if self.panel.tab == "events" else "events")

    def toggle_panel(self) -> None:
        self.shows_panel = not self.shows_panel

    def toggle_help(self) -> None:
        self.shows_help = not self.shows_help

    # Taking part

    def _apply(self, what: str, **action: Any) -> None:
        try:
            self.player.playback.apply(**action)
        except ContentError as error:
            self.say(error.problems[0].message)
        else:
            if what:
                self.say(f"{what} in the next tick." if self.player.paused else f"{what}.")

    def _selected_ent(self) -> str | None:
        entity = self.stage.entity
        if entity and all(self.world.has(entity, each) for each in (Mover, Position, Identity)):
            return self.world.name_of(entity)
        self.say("Select an ent to steer first.")
        return None

    @property
    def steering(self) -> bool:
        return self.stage.entity is not None and is_steered(self.world, self.stage.entity)

    def toggle_steering(self) -> None:
        if who := self._selected_ent():
            self._controls_due.clear()
            self._apply("", steer={"who": who, "do": "release" if self.steering else "stand"})
            if self.player.paused:
                self.step_once()

    def steer(self, control: str) -> None:
        """While paused, each key plays one tick."""
        if not self._selected_ent():
            return
        self._controls_due[2:] = [control]
        if self.player.paused:
            self.step_once()
        elif self.player.playback.at_end:
            self.before_tick()

    def held_control(self) -> str | None:
        """What the keys that are down ask of the steered ent."""
        return None

    def before_tick(self) -> None:
        playback = self.player.playback
        if any("steer" in action for action in playback.waiting_inputs):
            return
        control = self._controls_due.pop(0) if self._controls_due else self.held_control()
        if control and (who := self._selected_ent()):
            self._apply("", steer={"who": who, "do": control})

    def meddle_with(self, tile: int) -> None:
        """Lock or unlock a door, drop a crate on the floor, or lift one off it."""
        world, tilemap = self.world, self.world.resource(TileMap)
        at, record, name = list(tilemap.position_of(tile)), tilemap.tiles[tile], tile_words(world, tile)
        identities = [world.try_get(thing, Identity) for thing in things_on(world, tile)]
        if crates := [each.name for each in identities if each and _CRATE in each.lineage]:
            self._apply(f"Lifting {crates[-1]}", remove=crates[-1])
        elif record["terrain"] == Terrain.DOOR:
            verb = "unlock" if record["locked"] else "lock"
            self._apply(f"{verb.capitalize()}ing {name}", **{verb: at})
        elif record["terrain"] == Terrain.WALL or record["fixed"] or tilemap.occupant[tile]:
            self.say(f"There is no room for a crate at {name}.")
        else:
            self._apply(f"Dropping a crate at {name}", spawn={"is": _CRATE, "at": at})

    def swing(self, door: int) -> None:
        tilemap = self.world.resource(TileMap)
        verb, doing = ("open", "Opening") if tilemap.closed[door] else ("close", "Closing")
        self._apply(f"{doing} {tile_words(self.world, door)}", **{verb: list(tilemap.position_of(door))})

    def set_coefficient(self, side: int, road: int, value: float) -> None:
        """The other roads keep what they have, or were last given."""
        assert self.stage.match is not None
        coefficients = self.stage.match.coefficients
        coefficients[side, road] = round(value, 2)  # in the view's own copy, so that the slider moves at once
        self._apply("", command={"side": SIDES[side], "coefficients": coefficients[side].tolist()})
        self.stage.forget(keep_match=True)

    def slide(self, name: str, share: float) -> None:
        """A value that resources hold is set in the next tick. Any other waits until the slider is let go."""
        slider = dashboard_of(self.world).sliders[name]
        if (value := slider.value_at(share)) != slider_value(self.stage, name):
            self.stage.slid[name] = self.world.tick, value
            for resource, field in slider.holders:
                self._apply("", set_resource={"resource": resource, "to": {field: value}})

    def hand_back(self, side: int) -> None:
        self._apply(f"Handing {SIDES[side]} back", command={"side": SIDES[side]})
