"""Take the three apples without being caught. Arrows move, R starts again. Run it with `python game.py`.

The game owns the loop, the player and the drawing. entworld moves the guards, one of whom has supper first.
"""

from pathlib import Path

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
    "prototypes": {"guard": GUARD, "table": {"is": "table", "Usable": {"ticks": 20, "verb": "eats at"}}},
    "entities": {
        "player": {"is": "walker", "at": [1, 1], "Mover": {"yields": False}},
        "north": {"is": "guard", "at": [14, 2], "do": [{"use": "table"}, {"patrol": {"stops": [[8, 1], [16, 3]]}}]},
        "south": {"is": "guard", "at": [10, 7], "do": [{"patrol": {"stops": [[16, 7], [8, 5]], "pause": 6}}]},
    },
}
TILE, TICK, APPLES = 40, 0.15, MAP.count("a")  # pixels, seconds
MOVES = {key.UP: "north", key.DOWN: "south", key.LEFT: "west", key.RIGHT: "east"}
GROUND = {Terrain.WALL: (45, 48, 60), Terrain.FLOOR: (222, 214, 196), Terrain.DOOR: (176, 134, 84)}
COLOURS = {"walker": (90, 150, 255), "guard": (240, 80, 80), "apple": (70, 160, 60), "table": (120, 84, 50)}
ROWS, COLUMNS = ["north", "east", "west", "south"], {"idle": [0], "walk": [1, 2], "use": [3, 0] * 4}  # from the bottom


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
        pyglet.image.Texture.default_mag_filter = pyglet.gl.GL_NEAREST
        self.sheet = pyglet.image.ImageGrid(pyglet.image.load(str(Path(__file__).with_name("game.png"))), 4, 4)
        self.held = key.KeyStateHandler()
        self.push_handlers(self.held)

    def start(self):
        self.world = load(SCENARIO)
        self.world.on("caught", lambda event: self.end(f"Caught by the {event.who} guard."))
        self.world.on("picked_up", self.check_win)
        self.world.on("using", lambda event: self.tell(f"The {event.who} guard {event.verb} the table."))
        self.world.on("used", lambda event: self.tell(""))
        self.news, self.verdict, self.tapped, self.since_tick = "", "", None, 0.0

    @property
    def apples(self):
        return len(pose(self.world, "player").holds)

    def tell(self, news):
        self.news = news

    def check_win(self, event):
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
            self.draw_one(each, x * TILE, self.height - y * TILE, share)
        pyglet.text.Label(
            self.verdict or f"Apples: {self.apples} of {APPLES}. {self.news}", 10, 12, font_size=14
        ).draw()

    def draw_one(self, each, x, y, share):
        if not each.is_ent:
            pyglet.shapes.Circle(x, y, TILE / 4, color=COLOURS[each.prototype]).draw()
            return
        frames = COLUMNS[each.activity]
        frame = frames[int((each.progress if each.activity == "use" else share) * len(frames)) % len(frames)]
        figure = pyglet.sprite.Sprite(self.sheet[ROWS.index(each.facing), frame], x - TILE / 2, y - TILE / 2)
        figure.scale, figure.color = TILE / figure.width, COLOURS[each.prototype]
        figure.draw()
        figure.delete()
        for number, _name in enumerate(each.holds):
            pyglet.shapes.Circle(x + 8 * number - 8, y + TILE / 2, 4, color=COLOURS["apple"]).draw()
        if each.activity == "use":
            pyglet.shapes.Rectangle(x - TILE / 2, y + TILE / 2, TILE * each.progress, 4, COLOURS["apple"]).draw()


if __name__ == "__main__":
    pyglet.clock.schedule_interval(Game().update, 1 / 60)
    pyglet.app.run()
