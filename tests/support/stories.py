"""Small worlds from drawings, run under the referee's eye."""

import textwrap

from referee import Plan, Referee

from entworld.components import Position
from entworld.components.tilemap import Names, TileMap
from entworld.systems.reporting.event_text import summary
from entworld.tools.testing import scene
from entworld.tools.trace import frame

LEGEND = {"c": "crate", "t": "table", "k": "key", "a": "apple", "f": "flute", "~": {"tile": "floor", "cost": 3}}


def rows_of(drawing):
    return textwrap.dedent(drawing).strip("\n").split("\n") if isinstance(drawing, str) else list(drawing)


class Story:
    """Capital letters in the drawings, other than X, are places on plain floor. `map` adds to the map's keys."""

    def __init__(self, *drawings, seed=0, plugins=(), map=None, **scenario):
        floors, extra = [rows_of(each) for each in drawings], dict(map or {})
        named = {f"floor{level}": "\n".join(rows) for level, rows in enumerate(floors)}
        legend = LEGEND | extra.pop("legend", {})
        self.world, self.events = scene(named, legend=legend, seed=seed, plugins=plugins, **extra, **scenario).world, []
        tilemap, places = self.world.resource(TileMap), self.world.resource(Names).places
        self.places = {name: list(tilemap.position_of(tile)) for name, tile in places.items()}
        ways = {key: extra[key] for key in ("stairs", "links", "moves") if key in extra}
        self.plan = Plan(floors, solid="t", costs={"~": 3}, **ways)
        self.referee = Referee(self.plan)
        self.frames = [frame(self.world, [])]
        self.referee.check(self.frames[0])

    def step(self, ticks=1):
        for _ in range(ticks):
            events = self.world.step()
            self.events += events
            self.frames.append(frame(self.world, events))
            self.referee.check(self.frames[-1])
        return self

    def finish(self, limit=500):
        while not self.world.finished:
            assert self.world.tick < limit, f"not finished after {limit} ticks: {summary(self.world)['ents']}"
            self.step()
        return self

    def ent(self, name):
        return summary(self.world)["ents"][name]

    def at(self, name):
        position = self.world.get(self.world.named(name), Position)
        return [position.x, position.y, position.floor]

    def track(self, name):
        return [each["ents"][name] for each in self.frames if name in each["ents"]]

    def happened(self, kind, who=None):
        return [event for event in self.events if event.kind == kind and who in (None, event.who)]


def ent(at, *steps, **keys):
    return {"is": "ent", "at": at, "do": list(steps), **keys}


def walker(at, *steps, **keys):
    return {"is": "walker", "at": at, "do": list(steps), **keys}
