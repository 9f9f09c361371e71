"""Draws a battle: zones tinted by owner, roads by coefficient, squads with their health, and shots."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from ...components.battle.state import NOBODY, SIDES
from ...components.battle.zones import ZoneGraph
from ...ecs import Entity
from ...ecs.fields import Array
from ...systems.nn_command.inspection import MatchView, SquadView
from . import art, theme
from .camera import Camera
from .canvas import Box, Canvas

_ROAD, _NEUTRAL, _SHOT = theme.colour("#2b3445"), theme.colour("#66738b"), theme.colour("#fff2b8")


def zone_points(graph: ZoneGraph) -> Array:
    return np.column_stack([graph.zones["x"], graph.zones["y"]]).astype(float)


def zone_radii(graph: ZoneGraph, points: Array) -> Array:
    """Larger for more capacity, and never so large that two zones touch."""
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.where(apart > 0, apart, np.inf).min(axis=1)
    nearest = np.where(np.isfinite(nearest), nearest, 10.0)
    capacity = graph.zones["capacity"] / max(graph.zones["capacity"].max(), 1)
    return np.minimum(np.median(nearest) * (0.16 + 0.2 * np.sqrt(capacity)), 0.45 * nearest)  # type: ignore[no-any-return]


def field_bounds(graph: ZoneGraph) -> Box:
    points = zone_points(graph)
    (left, top), (width, height) = points.min(axis=0), np.ptp(points, axis=0)
    return Box(left, top, width, height).grown(1.45 * zone_radii(graph, points).max())


def links_of(graph: ZoneGraph) -> dict[tuple[int, int], list[int]]:
    """For each pair of neighbouring zones, the lower first, the roads that join them."""
    links = defaultdict(list)
    for number, road in enumerate(graph.roads):
        for link in pairwise(road):
            links[min(link), max(link)].append(number)
    return links


def draw_roads(canvas: Canvas, view: MatchView, points: Array, width: float, marked: int | None) -> None:
    """Each link has a lane for each side, as bold as the highest coefficient among the roads that use it."""
    links = links_of(view.graph)
    starts, ends = points[np.array(list(links), int).reshape(-1, 2).T]
    canvas.lines(starts, ends, width, _ROAD)
    if marked is not None:
        chain = points[list(view.graph.roads[marked])]
        canvas.lines(chain[:-1], chain[1:], width + 5, theme.ACCENT)
        canvas.lines(chain[:-1], chain[1:], width + 1, _ROAD)
    along = ends - starts
    aside = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-6)[:, None] * width / 4
    for side, offset in enumerate((aside, -aside)):
        boldness = np.array([view.coefficients[side, roads].max() for roads in links.values()])
        widths = np.round(1 + boldness * (0.4 * width - 1))
        colours = np.tile(theme.SIDE_COLOURS[side], (len(links), 1))
        colours[:, 3] = 0.12 + 0.68 * boldness
        for each in np.unique(widths).tolist():
            alike = widths == each
            canvas.lines((starts + offset)[alike], (ends + offset)[alike], each, colours[alike])


def owner_colour(owner: int) -> theme.Colour:
    return _NEUTRAL if owner == NOBODY else theme.SIDE_COLOURS[owner]


def draw_zones(canvas: Canvas, view: MatchView, points: Array, radii: Array) -> None:
    for zone, ((x, y), radius) in enumerate(zip(points.tolist(), radii.tolist())):
        colour = owner_colour(view.owners[zone])
        canvas.discs((x, y), radius, theme.mixed(theme.BACKDROP, colour, 0.3))
        canvas.discs((x, y), radius, colour, 1.5)
        if zone in view.graph.bases:
            side = view.graph.bases.index(zone)
            canvas.discs((x, y), radius + 4, theme.SIDE_COLOURS[side], 2)
            size = min(max(0.8 * radius, 16), 34)
            canvas.icon(
                (x + 0.2 * size, y - radius - 4 - 0.4 * size), size, art.paint_figure, "flag", theme.SIDE_CODES[side]
            )


def draw_zone_names(canvas: Canvas, view: MatchView, points: Array, radii: Array) -> None:
    """Inside the zone where it fits, and else below it if nothing is there."""
    occupied = {squad.zone for squad in view.squads if squad.origin == squad.destination}
    taken = [Box(x, y, 0, 0).grown(0.6 * radius) for (x, y), radius in zip(points.tolist(), radii.tolist())]
    for zone, ((x, y), radius) in enumerate(zip(points.tolist(), radii.tolist())):
        name = " ".join(view.graph.names[zone].replace("_", " ").split())
        colour = theme.mixed(owner_colour(view.owners[zone]), theme.WHITE, 0.65)
        if zone in occupied or not canvas.label(Box(x, y, 0, 0).grown(0.84 * radius), y, name, colour, 12):
            box = canvas.tag_box(x, y + radius + 8, name, 10)
            if not any(map(box.overlaps, taken)):
                taken.append(box)
                canvas.tag(*box.middle, name, theme.MUTED, 10)


def token_radius(radii: Array) -> float:
    return min(max(0.46 * float(np.median(radii)), 7.5), 18)


def squad_points(squads: Iterable[SquadView], points: Array, token: float, phase: float) -> dict[Entity, Array]:
    """Where on the screen each squad is. Those that are in the same place stand in a ring."""
    groups: dict[object, list[tuple[Entity, Array]]] = defaultdict(list)
    for squad in squads:
        progress = max(squad.progress - squad.pace * (1 - phase), 0.0)
        point = points[squad.origin] * (1 - progress) + points[squad.destination] * progress
        groups[tuple((point // (token / 2)).tolist())].append((squad.entity, point))
    found = {}
    for group in groups.values():
        spread = 1.08 * token / math.sin(math.pi / min(len(group), 7)) if len(group) > 1 else 0.0
        for number, (entity, point) in enumerate(group):
            angle = 2 * math.pi * number / len(group)
            found[entity] = point + spread * np.array((math.cos(angle), math.sin(angle)))
    return found


def draw_squads(canvas: Canvas, view: MatchView, at: dict[Entity, Array], token: float) -> None:
    for squad in view.squads:
        x, y = at[squad.entity].tolist()
        canvas.discs((x, y), token + 1.5, theme.BACKDROP)
        canvas.discs((x, y), token, theme.SIDE_COLOURS[squad.side])
        canvas.text(x, y, str(len(squad.soldiers)), theme.WHITE, round(1.15 * token), bold=True, align=0.5)
    for squad in view.squads:
        x, y = at[squad.entity].tolist()
        draw_health(canvas, Box(x - token, y - token - 5, 2 * token, 3), squad.health / squad.full_health)


def draw_health(canvas: Canvas, box: Box, share: float) -> None:
    canvas.box(box.grown(1), theme.BACKDROP)
    canvas.box(box._replace(width=box.width * share), theme.GOOD if share > 0.4 else theme.ACCENT)


def draw_shots(canvas: Canvas, starts: Array, ends: Array, colour: theme.Colour, phase: float) -> None:
    """A faint line of fire, along which a bright tracer flies."""
    along = ends - starts
    canvas.lines(starts, ends, 1, theme.faded(colour, 0.7))
    canvas.lines(starts + along * 0.7 * phase, starts + along * (0.2 + 0.7 * phase), 3, colour)
    canvas.discs(starts + along * (0.2 + 0.7 * phase), 3, colour)
    canvas.discs(starts + along * (0.2 + 0.7 * phase), 2, _SHOT)


class Field:
    """A battle on its zone graph, as one frame shows it."""

    def __init__(self, view: MatchView, camera: Camera, phase: float) -> None:
        self.view, self.phase = view, phase
        plane = zone_points(view.graph)
        self.points, self.radii = camera.to_screen(plane), zone_radii(view.graph, plane) * camera.zoom
        self.token = token_radius(self.radii)
        self.squads = squad_points(view.squads, self.points, self.token, phase)

    def draw_ground(self, canvas: Canvas, marked_road: int | None) -> None:
        draw_roads(canvas, self.view, self.points, min(max(0.55 * float(np.median(self.radii)), 7), 26), marked_road)
        draw_zones(canvas, self.view, self.points, self.radii)

    def draw_forces(self, canvas: Canvas) -> None:
        if shots := self.view.shots:
            starts = np.array([self.squads.get(shot.shooter, self.points[shot.from_zone]) for shot in shots])
            ends = np.array([self.squads.get(shot.target, self.points[shot.to_zone]) for shot in shots])
            sides = np.array([shot.side for shot in shots])
            for side in range(len(SIDES)):
                draw_shots(canvas, starts[sides == side], ends[sides == side], theme.SIDE_COLOURS[side], self.phase)
        draw_squads(canvas, self.view, self.squads, self.token)

    def squad_at(self, x: float, y: float) -> Entity | None:
        return next((squad for squad, at in reversed(self.squads.items()) if math.dist(at, (x, y)) <= self.token), None)

    def zone_at(self, x: float, y: float) -> int | None:
        return next(iter(np.flatnonzero(np.hypot(*(self.points - (x, y)).T) <= self.radii).tolist()), None)
