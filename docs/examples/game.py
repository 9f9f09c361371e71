"""Take the three apples without being caught. Arrows move, R starts again. Run it with `python game.py`.

The game owns the loop, the player and the drawing. entworld moves the guards.
"""

import pyglet
from pyglet.window import key

from entworld.components import Terrain
from entworld.content import load
from entworld.tools.embedding import pose, poses, tiles, warm_up

MAP = """
    ###################
    #.....#.....#....a#
    #.....+..t..+.....#
    #.....#.....#.....#
    ##+######+#####+###
    #.....#.....#.....#
    #a....+.....+....a#
    #.....#.....#.....#
    ###################
"""
GUARD = {
    "is": "ent",
    "Mover": {"speed": 0.6},
    "behaviours": {"chase": {"when": {"sees": "player"}, "do": [{"pursue": "player"}]}},
}
SCENARIO = {
    "map": {"floors": {"ground": MAP}, "legend": {"a": "apple", "t": "table"}},
    "prototypes": {"guard": GUARD},
    "entities": {
        "player": {"is": "walker", "at": [1, 1], "Mover": {"yields": False}},
        "north": {"is": "guard", "at": [14, 2], "do": [{"patrol": {"stops": [[8, 1], [16, 3]], "pause": 6}}]},
        "south": {"is": "guard", "at": [10, 7], "do": [{"patrol": {"stops": [[16, 7], [8, 5]], "pause": 6}}]},
    },
}
TILE, TICK, APPLES = 40, 0.15, MAP.count("a")  # pixels, seconds
MOVES = {key.UP: "north", key.DOWN: "south", key.LEFT: "west", key.RIGHT: "east"}
GROUND = {Terrain.WALL: (45, 48, 60), Terrain.FLOOR: (222, 214, 196), Terrain.DOOR: (176, 134, 84)}
COLOURS = {"walker": (40, 110, 220), "guard": (200, 50, 50), "apple": (70, 160, 60), "table": (120, 84, 50)}


class Game(pyglet.window.Window):
    def __init__(self):
        self.start()
        warm_up(self.world)
        terrain = tiles(self.world).terrain[0]
        super().__init__(TILE * terrain.shape[1], TILE * (terrain.shape[0] + 1), "Apples")
        self.ground = pyglet.graphics.Batch()
        self.squares = [
            pyglet.shapes.Rectangle(x * TILE, self.height - (y + 1) * TILE, TILE, TILE, GROUND[kind], batch=self.ground)
            for y, row in enumerate(terrain)
            for x, kind in enumerate(row)
        ]
        self.held = key.KeyStateHandler()
        self.push_handlers(self.held)

    def start(self):
        self.world = load(SCENARIO)
        self.world.on("caught", lambda event: self.end(f"Caught by the {event.who} guard."))
        self.world.on("picked_up", self.count_apple)
        self.apples, self.verdict, self.tapped, self.since_tick = 0, "", None, 0.0

    def count_apple(self, event):
        self.apples += 1
        if self.apples == APPLES:
            self.end("You win!")

    def end(self, verdict):
        self.verdict = self.verdict or f"{verdict} R starts again."

    def on_key_press(self, symbol, modifiers):
        self.tapped = MOVES.get(symbol, self.tapped)  # a tap may be over before the next tick
        if symbol == key.R:
            self.start()
        return super().on_key_press(symbol, modifiers)

    def update(self, seconds):
        self.since_tick = min(self.since_tick + seconds, TICK)
        if self.since_tick < TICK or self.verdict:
            return
        move = self.tapped or next((move for symbol, move in MOVES.items() if self.held[symbol]), "stand")
        if any(each.prototype == "apple" and each.at == pose(self.world, "player").at for each in poses(self.world)):
            move = "take"
        self.world.apply(steer={"who": "player", "do": move})
        self.world.step()
        self.tapped, self.since_tick = None, 0.0

    def on_draw(self):
        self.clear()
        self.ground.draw()
        share = self.since_tick / TICK
        for each in poses(self.world):
            x, y, _ = (then + (now - then) * share + 0.5 for then, now in zip(each.previous, each.at))
            radius = TILE * (0.4 if each.is_ent else 0.25)
            pyglet.shapes.Circle(x * TILE, self.height - y * TILE, radius, color=COLOURS[each.prototype]).draw()
        pyglet.text.Label(self.verdict or f"Apples: {self.apples} of {APPLES}", 10, 12, font_size=14).draw()


if __name__ == "__main__":
    pyglet.clock.schedule_interval(Game().update, 1 / 60)
    pyglet.app.run()
