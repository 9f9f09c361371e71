"""A world as someone is looking at it: the camera, the selection and the overlays."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground
from ...components.battle.state import Soldier, Squad
from ...components.motion import Position
from ...components.things import Held
from ...components.tilemap import TileMap
from ...content.maps.artwork import Artwork
from ...ecs import Entity, World
from ...ecs.fields import Array
from ...systems.nn_command.inspection import MatchView, view_match
from .camera import Camera
from .canvas import Box
from .field import Field, field_bounds, zone_points
from .figures import glided
from .ground import Ground
from .journal import Journal
from .map_art import with_art
from .plan import FloorPlan, best_arrangement, used_parts

T = TypeVar("T")
DEFAULT_OVERLAYS = ("names", "aims", "cones", "sounds", "roads", "charts")


class Pick(NamedTuple):
    """Something that can be inspected."""

    kind: Literal["entity", "tile", "zone", "road", "side"]
    number: int


class Stage:
    def __init__(self, world: World, journal: Journal) -> None:
        self.camera = Camera()
        self.floor: int | None = None
        """The floor that is shown. None shows them side by side."""
        self.selected: Pick | None = None
        self.following = False
        self.plain = False
        """Whether the plan and the built-in drawings are shown, in place of users' images."""
        self.switches = dict.fromkeys(DEFAULT_OVERLAYS, True)
        """The overlays that have been switched on or off. A user's is on until then, and a built-in one off."""
        self.phase = 1.0
        """How much of the last tick's movement is shown as done."""
        self._memo: dict[object, Any] = {}
        self._memo_for: object = None
        self.show(world, journal)

    def show(self, world: World, journal: Journal) -> None:
        self.world, self.journal = world, journal
        self.slid: dict[str, tuple[int, float]] = {}
        """For each slider that has been moved, the tick and the value, which the world may not have yet."""
        self.plan: FloorPlan | None = None
        self.ground: Ground | None = None
        self._planned_for: object = None
        tilemap = world.try_resource(TileMap)
        if tilemap is None or (self.floor or 0) >= len(tilemap.floors):
            self.floor = None
        self.forget()

    def forget(self, *, keep_match: bool = False) -> None:
        """Call when the world has changed other than by a tick."""
        self._memo = {_match: self.match} if keep_match else {}

    def memo(self, make: Callable[["Stage"], T]) -> T:
        """`make(stage)`, worked out once for each tick and selection."""
        if self._memo_for != (self.world.tick, self.selected):
            self._memo, self._memo_for = {}, (self.world.tick, self.selected)
        if make not in self._memo:
            self._memo[make] = make(self)
        return self._memo[make]  # type: ignore[no-any-return]

    @property
    def match(self) -> MatchView | None:
        return self.memo(_match)

    @property
    def entity(self) -> Entity | None:
        """The selected entity, while it exists."""
        pick = self.selected
        return pick.number if pick and pick.kind == "entity" and self.world.exists(pick.number) else None

    def field(self) -> Field | None:
        """The battle, if it is fought on its zone graph."""
        return Field(self.match, self.camera, self.phase) if self.match and self.plan is None else None

    def aim_camera(self, viewport: Box) -> None:
        """Call before each frame."""
        camera, tilemap = self.camera, self.world.try_resource(TileMap)
        camera.viewport = viewport
        followed = self.entity if self.following else None
        if tilemap:
            if followed and self.floor is not None and (position := self.position_of(followed)):
                self.floor = position.floor
            self._plan_floors(tilemap)
        if camera.fitting:
            camera.fit(self.plan.bounds if self.plan else field_bounds(self.world.resource(Battle).graph))
        if followed and not np.isnan(point := self.point_of(followed)).any():
            (camera.x, camera.y), camera.fitting = point.tolist(), False

    def _plan_floors(self, tilemap: TileMap) -> None:
        wanted = self.floor, tilemap.shape_revision, self.camera.viewport
        if wanted == self._planned_for:
            return
        self._planned_for, parts = wanted, used_parts(tilemap)
        if artwork := self.world.try_resource(Artwork):
            layers = map(list.__add__, artwork.under, artwork.over)
            parts = [with_art(part, each, tilemap.width, tilemap.height) for part, each in zip(parts, layers)]
        if self.floor is not None:  # one box for all floors, so that the view keeps its place on the stairs
            left, top = min(part.x for part in parts), min(part.y for part in parts)
            right, bottom = max(part.right for part in parts), max(part.bottom for part in parts)
            parts = [Box(left, top, right - left, bottom - top)] * len(parts)
        shown = {floor: part for floor, part in enumerate(parts) if self.floor in (None, floor)}
        if (
            self.plan
            and self.plan.parts == parts
            and self.plan.placed.keys() == shown.keys()
            and not self.camera.fitting
        ):
            return
        placed = best_arrangement(shown, self.camera)
        if self.plan is None or (self.plan.parts, self.plan.placed) != (parts, placed):
            self.plan = FloorPlan(tilemap, parts, placed)
            self.ground = Ground(self.plan)

    def position_of(self, entity: Entity) -> Position | None:
        """Its own, or that of whoever holds it. For a squad on tiles, that of its first living soldier."""
        if squad := self.world.try_get(entity, Squad):
            members = self.world.table(Soldier)["entity"][squad.first_soldier : squad.end_soldier].tolist()
            return next(filter(None, map(self.position_of, members)), None)
        while held := self.world.try_get(entity, Held):
            entity = held.by
        return self.world.try_get(entity, Position)

    def point_of(self, entity: Entity) -> Array:
        """Where on the plane an entity is drawn. NaN if it is not."""
        if self.plan and (position := self.position_of(entity)):
            tiles, previous = np.array([[position.tile], [position.previous]])
            return glided(self.plan, self.world.resource(TileMap).stride, tiles, previous, self.phase)[0]  # type: ignore[no-any-return]
        squad = self.world.try_get(entity, Squad)
        if squad and (field := self.field()) and entity in field.squads:
            return np.array(self.camera.to_plane(*field.squads[entity]))
        return np.full(2, np.nan)

    def zone_centres(self) -> Array:
        """Where on the plane each zone is."""
        if self.plan is None:
            return zone_points(self.world.resource(Battle).graph)
        ground = self.world.resource(Battleground)
        return self.plan.centres[ground.land.spots[ground.land.first_spot[:-1]]]

    def tile_at(self, x: float, y: float) -> int:
        """The tile at a point of the screen, or NOWHERE."""
        return self.plan.tile_at(*self.camera.to_plane(x, y)) if self.plan else 0

    def pick_at(self, x: float, y: float) -> Pick | None:
        """What a click selects. Each further click on a tile goes one deeper: the ent, the things, the tile."""
        if field := self.field():
            squad, zone = field.squad_at(x, y), field.zone_at(x, y)
            return Pick("entity", squad) if squad is not None else Pick("zone", zone) if zone is not None else None
        if not (self.plan and (tile := self.tile_at(x, y))):
            return None
        tilemap, positions = self.world.resource(TileMap), self.world.table(Position)
        points = glided(self.plan, tilemap.stride, positions["tile"], positions["previous"], self.phase)
        under = positions[(abs(points - self.camera.to_plane(x, y)) <= 0.5).all(axis=1)]
        in_order = sorted(under[["entity", "tile"]].tolist(), key=lambda each: tilemap.occupant[each[1]] != each[0])
        picks = [*(Pick("entity", entity) for entity, _ in in_order), Pick("tile", tile)]
        return picks[(picks.index(self.selected) + 1) % len(picks)] if self.selected in picks else picks[0]


def _match(stage: Stage) -> MatchView | None:
    return view_match(stage.world) if stage.world.has_any(Battle) else None
