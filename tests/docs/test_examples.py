"""Each example does what its first line says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import entworld

from entworld.content import load
from entworld.tools.testing import Scene

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def demo(name):
    return Scene(load(EXAMPLES / name, trust=True))


def component_of(play, who, name):
    components = play.world.components(play.world.named(who))
    return next(value for cls, value in components.items() if cls.__name__ == name)


def test_every_example_has_a_test():
    for path in EXAMPLES.iterdir():
        assert path.name == "__pycache__" or f"test_{path.stem}" in globals()


def test_cat():
    Scene(load("house", mods=[EXAMPLES / "cat"])).run_until("said", who="tom", text="Hiss", limit=2000)


def test_heavy_crates():
    Scene(load("two_floors")).run_until("done", who="anna")
    Scene(load("two_floors", mods=[EXAMPLES / "heavy_crates"])).run_until("failed", who="anna", reason="no_route")


def test_cellar():
    play = demo("cellar")
    play.run_until("unlocked", who="anna", what="vault_door")
    play.run_until("entered", who="anna", room="vault")


def test_hunger():
    play = demo("hunger")
    assert play.run_until("began", behaviour="eating") == 17  # the first tick with 0.125 * tick > 2
    play.run_until("used", what="apple-1")
    assert component_of(play, "anna", "Hunger").level == 0


def test_stamina():
    play = demo("stamina")
    play.run()
    assert play.expect("done", who="fit").tick == 20
    assert play.expect("done", who="unfit").tick in (34, 35)  # 5 steps of one tick and 15 of two


def test_alarm():
    play = demo("alarm")
    assert play.run_until("alarm") == 10
    play.run(limit=60)
    assert all(play.at(f"clerk-{number}")[0] > 4 for number in range(1, 5))


def test_clumsy():
    play = demo("clumsy")
    assert play.run() == 20 + len(play.find("tripped")) > 20


def test_footprints():
    play = demo("footprints")
    play.run()
    assert component_of(play, "anna", "Footprints").tiles == [(0, 0), (1, 0), (2, 0)]


def test_wary():
    def wins(*options):
        mod = "--mod", EXAMPLES / "wary", "--trust"
        result = entworld("match", "thirteen_roads", *mod, "--blue", "wary", "--matches", 8, "--json", *options)
        assert result.status == 0, result.err
        return json.loads(result.out) | {"wall_seconds": None}

    alone = wins("--workers", 1)
    assert alone["blue"]["commander"] == "wary"
    assert wins("--workers", 2) == alone
    assert wins("--workers", 1, "--set", "battle.tactics.outgunned=-50") != alone


PLAYTHROUGH = """
import game
from pyglet.window import key

game.warm_up = lambda world: None  # it has a test of its own
window = game.Game()
for symbol in [key.RIGHT] + [key.DOWN] * 5 + [key.LEFT, None]:
    window.on_key_press(symbol, 0)
    window.update(game.TICK)
    window.on_draw()
print(window.apples, game.pose(window.world, "player").at)
for symbol in [key.RIGHT] * 9 + [None] * 100:
    window.on_key_press(symbol, 0)
    window.update(game.TICK)
print(window.verdict)
"""


def test_game():
    display = ["xvfb-run", "-a"] if shutil.which("xvfb-run") else []
    if sys.platform == "linux" and not display and "DISPLAY" not in os.environ:
        pytest.skip("there is no display")
    played = subprocess.run([*display, sys.executable, "-c", PLAYTHROUGH], cwd=EXAMPLES, capture_output=True, text=True)
    assert played.stdout.splitlines() == ["1 (1, 6, 0)", "Caught by the south guard. R starts again."], played.stderr
